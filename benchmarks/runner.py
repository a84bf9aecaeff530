"""One suite, inside the isolated environment that `python -m benchmarks` made for it."""

import json
import os
import signal
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from rig.inside import end_descendants

LIMIT_SECONDS = 600


def give_up(*_: object) -> None:
    raise TimeoutError(f"The suite has run for {LIMIT_SECONDS} s.")


def main(name: str, results: str, small: str) -> None:
    def size(full: int, reduced: int) -> int:
        return reduced if int(small) else full

    suite = import_module(f"benchmarks.suites.{name}")
    os.chdir(Path(results).parent)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(LIMIT_SECONDS)
    try:
        with Path(results).open("w", buffering=1) as file:
            for row in suite.run(size):
                print(json.dumps(asdict(row)), file=file)
    finally:
        end_descendants()


if __name__ == "__main__":
    main(*sys.argv[1:])
