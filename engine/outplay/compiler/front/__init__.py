"""From a game's bytecode to `ir`, by running it on values that are only partly known.

Whatever is known at compile time (functions, constants, the shape of tuples, where a generator is
paused) is simply computed, and what remains is arithmetic on integers and memory cells. Calls,
generators and comprehensions leave no trace. Bytecode is read rather than source, so a class from
a prompt, a notebook or another process compiles like any other.

    translate      the entry: translates each rule call until the `facts` stop changing
    interpreter/   runs one operation after another, on a `machine` that splits and joins paths
    protocol       Python's data model: a user's own special method first, and otherwise
    kinds/         each kind of value answers for itself, or refuses (see `values`)
    prelude/       built-in functions and methods, written in the Python that compiles
    order/         shows that the order of a set decides nothing, or checks that as the code runs
"""
