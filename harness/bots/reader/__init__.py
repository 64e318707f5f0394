"""A bot that treats bids as evidence.

`styles` says how likely each kind of player is to make a raise, `learning` works out from lifted cups
which kind each opponent is, `beliefs` turns this round's bids into odds on each cup, and `choice` moves.
"""
