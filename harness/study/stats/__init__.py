"""Estimates and their errors."""
