"""The simulator and the exact solver."""
