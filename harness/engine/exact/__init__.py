"""Exact win rates for lookups: each round as a tree of bids, and the game as a chain of rounds."""
