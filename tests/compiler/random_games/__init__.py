"""Whole random game classes, searched in every way and held against their own rules.

python -m tests.compiler.random_games MINUTES [SEED] [--families NAME ...]

    grammar     what a family of features is, and how its templates are expanded
    families/   one module for each, listed in its `__init__`
    source      the class around the random rules
    oracle      the right answers, by plain minimax
    trial       the verdict on one class
    campaign    many classes, and their tally
"""
