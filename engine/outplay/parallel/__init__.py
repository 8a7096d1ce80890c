"""Solving or analysing many positions: in this process, in a pool, or on a Dask cluster."""
