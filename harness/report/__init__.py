"""Plots and written summaries, made from DataFrames."""
