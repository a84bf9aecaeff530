"""Thin adapters that put the panel in a notebook, a sidebar, a report or a file."""
