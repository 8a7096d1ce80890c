"""Games with hidden information: other worlds, equilibria, and a search over information sets."""
