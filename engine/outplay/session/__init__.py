"""From a game and its limits to an answer. The engine, books, batches, `check` and the profiler all
start at `searcher.Searcher.ask`, which hands their question a `session.Session`."""
