"""Matches, experiments, statistics, tuning and exports."""
