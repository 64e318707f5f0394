"""Exact win rates for table bots: each round as a tree of bids, and the game as a chain of rounds."""
