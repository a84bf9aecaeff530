"""Reads agents' own transcripts: whether a query ran, and how many tokens were spent.

`claude` and `codex` know the file formats, which are not published contracts; the rest works on
the `events` that they yield. Nothing here writes to a transcript or keeps its text.
"""
