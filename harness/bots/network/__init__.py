"""A bot that plays by a small network.

`observing` turns a view into inputs, `actions` turns outputs into moves, `weights` holds and stores the
layers, and `policy` plays. All but the last step is in whole numbers, so every machine and port agrees.
"""
