"""Searching parameters, for the strongest tune or for a ladder of levels."""
