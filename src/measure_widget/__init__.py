"""Measurements filed by coding agents, shown as cards."""
