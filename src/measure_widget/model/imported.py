"""What an imported run says only in its words. Format 1 had no fields for it."""

import re
from typing import Any

_PYTEST = re.compile(r"pytest-benchmark \((\D*\d+\.\d+)\S*(.*)\)")
FAILED = "The command failed in "


def environment_in(source: object) -> str | None:
    """That of a pytest-benchmark result, such as `CPython 3.11 Linux x86_64`."""
    found = _PYTEST.fullmatch(source) if isinstance(source, str) and len(source) < 200 else None
    return found[1] + found[2] if found and found[0].isprintable() else None


def with_stated_fields(run: dict[str, Any]) -> dict[str, Any]:
    """A run of format 1, with the environment or exclusion that an import would give it."""
    if environment := environment_in(run.get("source")):
        return run | {"environment": environment}
    caveats = run.get("caveats") if run.get("source") == "hyperfine" else None
    for caveat in caveats if isinstance(caveats, list) and not run.get("excluded") else ():
        if str(caveat).startswith(FAILED):
            return run | {"excluded": caveat}
    return run
