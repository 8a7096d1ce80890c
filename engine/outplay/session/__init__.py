"""One call to an engine, from a game and its limits to an answer."""
