"""Where the built JavaScript is."""

from pathlib import Path

STATIC = Path(__file__).parent.parent / "static"
