"""The fast game loop: narrow bots, with many games in lock step.

Each pass does one step of a round for every lane. Passes of pure arithmetic compile to vector
instructions, and passes of lookups have no branches to mispredict. No pass both reads a lookup and
stores at a place that depends on it, since many processors hold every later load until they know that place.
"""
