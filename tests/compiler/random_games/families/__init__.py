"""Any family may use the types and the state of those in ALWAYS, and otherwise only its own."""

from tests.compiler.random_games.families import (
    aliasing,
    arrays,
    closures,
    containers,
    control,
    dense,
    floats,
    functions,
    grids,
    hooks,
    in_place,
    integers,
    iterators,
    objects,
    orderless,
    rays,
    sequences,
    set_order,
    settings,
    shared,
    statements,
    subclasses,
    texts,
    unread,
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
        shared,
        closures,
        set_order,
        orderless,
        hooks,
        settings,
        dense,
        in_place,
        unread,
        rays,
    )
]
