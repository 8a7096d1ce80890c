"""Where a search's nodes and time go, and how it compares with simpler searches."""
