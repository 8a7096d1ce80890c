"""Example games, published results and readers of public data, for the tests and the benchmarks."""
