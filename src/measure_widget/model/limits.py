"""Limits on a filing. Passing one is an error: nothing is ever cut."""

SERIES = 12
POINTS = 2_000
ROWS = 1_000
COLUMNS = 30
VALUES = 1_000
REPEATS = 10_000
TRACKED_POINTS = 200  # A larger category chart is filed whole, but its points get no trends.
CAVEATS = 20
TAGS = 20
SEGMENTS = 1_000
DIMENSIONS = 50
DECISIONS = 200
NAME_CHARS = 200
TITLE_CHARS = 200
CLAIM_CHARS = 2_000
QUERY_BYTES = 64 * 1024
FILING_BYTES = 2 * 1024 * 1024
BATCH = 1_000_000
