"""Holding the figures in a claim against the filed data."""
