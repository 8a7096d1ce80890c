"""Any family may use the types and the state of those in ALWAYS, and otherwise only its own."""

from tests.compiler.random_games.families import (
    aliasing,
    arrays,
    containers,
    control,
    floats,
    functions,
    grids,
    integers,
    iterators,
    objects,
    sequences,
    statements,
    subclasses,
    texts,
    wide,
)

ALWAYS = [module.FAMILY for module in (integers, statements, sequences)]
OPTIONAL = [
    module.FAMILY
    for module in (
        functions,
        aliasing,
        subclasses,
        iterators,
        arrays,
        wide,
        texts,
        floats,
        objects,
        containers,
        control,
        grids,
    )
]
