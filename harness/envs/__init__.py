"""Environments for reinforcement learning. They step the same games as every match and the trainer."""
