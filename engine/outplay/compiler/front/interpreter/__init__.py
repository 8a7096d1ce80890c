"""Runs bytecode on partly known values. Each opcode is a method of the same name, in capitals.

dispatch       the loop that follows each path, one instruction after another
stack          the operand stack, variables and imports
expressions    attributes, items, operators, displays, unpacking and calls
control_flow   jumps, loops, generators, returns and exceptions
"""
