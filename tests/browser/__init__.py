"""Tests that drive the panel in a real browser."""
