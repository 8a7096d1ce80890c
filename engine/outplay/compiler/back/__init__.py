"""From `ir` and the search to machine code. The only package that imports Numba or llvmlite."""
