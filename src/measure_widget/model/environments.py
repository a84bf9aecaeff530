"""The environment of a pytest-benchmark result, which its `source` describes."""

import re

_SOURCE = re.compile(r"pytest-benchmark \((\D*\d+\.\d+)\S*(.*)\)")


def environment_in(source: object) -> str | None:
    """Such as `CPython 3.11 Linux x86_64`. Runs of format 1 named it nowhere else."""
    found = _SOURCE.fullmatch(source) if isinstance(source, str) and len(source) < 200 else None
    return found[1] + found[2] if found and found[0].isprintable() else None
