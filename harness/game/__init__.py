"""The rules, bids, odds and dice: the only package that knows how Perudo is played."""
