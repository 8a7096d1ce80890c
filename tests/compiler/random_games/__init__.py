"""Whole random game classes, compiled and held against themselves run as plain Python.

python -m tests.compiler.random_games MINUTES [SEED]

    grammar     what a family of features is, and how its templates are expanded
    families/   one module for each, listed in its `__init__`
    source      the class around the random rules
    trial       the verdict on one class
    campaign    many classes, and their tally
"""
