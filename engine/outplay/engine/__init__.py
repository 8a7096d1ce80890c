"""What runs a search: an engine's `state`, which lasts between calls, and one `call`."""
