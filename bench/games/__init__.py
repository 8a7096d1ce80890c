"""Games written as users write them. They are kept in their own style, and are never tuned."""
