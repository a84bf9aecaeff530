"""Speed and memory, beside the peers and the floors. See docs/performance.md."""

import sys
from pathlib import Path

# The suites drive the product with the tests' own helpers.
sys.path.append(str(Path(__file__).parent.parent / "tests"))
