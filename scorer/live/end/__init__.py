"""The logic of an end, as a pure state machine: `machine.step(state, input, config)` gives the next state.

It sees no pixels and has no clock, lock or store. Lengths are in house radii.
"""
