"""Ways to take one sample, and to take turns at it. A trial is a function that gives a sample."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks import peers
from benchmarks.results import Row
from support import CHECKOUT

Trial = Callable[[], Any]
Size = Callable[[int, int], int]


def medians(repeats: int, *trials: Trial, warm_up: bool = True) -> list[Any]:
    """Each trial's median, field by field for a named tuple.

    The trials take turns, and a different one leads each round, so that they share any noise.
    The round that warms up, which also compiles bytecode, is not counted.
    """
    samples: list[list[Any]] = [[] for _ in trials]
    for turn in range(repeats + warm_up):
        for place in range(len(trials)):
            index = (turn + place) % len(trials)
            samples[index].append(trials[index]())
    return [_median(taken[warm_up:]) for taken in samples]


def _median(samples: list[Any]) -> Any:
    if isinstance(samples[0], tuple):
        return type(samples[0])(*map(median, zip(*samples, strict=True)))
    return median(samples)


def compare(
    job: str,
    repeats: int,
    ours: Sequence[Trial],
    peer: tuple[str, Trial] | None = None,
    floor: tuple[str, Trial] | None = None,
    **targets: float,
) -> Row:
    """A row of times. `ours` is one trial, or one for the smaller size and one for the larger."""
    others = {role: named for role, named in (("peer", peer), ("floor", floor)) if named}
    found = medians(repeats, *ours, *(trial for _, trial in others.values()))
    seconds = iter([each.seconds if isinstance(each, Cost) else each for each in found])
    small = next(seconds) if len(ours) == 2 else None
    large = next(seconds)
    figures = {role: (name, next(seconds)) for role, (name, _) in others.items()}
    return Row(job, large, small=small, **figures, **targets)


def timed(function: Callable[..., object], *args: Any, **options: Any) -> Trial:
    def trial() -> float:
        started = time.perf_counter()
        function(*args, **options)
        return time.perf_counter() - started

    return trial


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cold(*command: object, **options: Any) -> Trial:
    """A whole process, from its start to its exit. It must succeed."""
    launcher = [sys.executable, "-I", "-S", Path(__file__).with_name("launch.py")]

    def trial() -> Cost:
        done = subprocess.run(
            [*launcher, *map(str, command)], capture_output=True, text=True, **options
        )
        assert done.returncode == 0, f"{command} failed: {done.stderr}"
        return Cost(*map(float, done.stdout.split()))

    return trial


class Worker:
    """A module of benchmarks/jobs in a warm process, which times its own calls."""

    def __init__(self, module: str, python: object = peers.PYTHON, **options: Any) -> None:
        self.process = subprocess.Popen(
            [str(python), "-m", "benchmarks.jobs.worker", module],
            env=os.environ | {"PYTHONPATH": str(CHECKOUT)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )

    def call(self, job: str, *args: Any) -> Any:
        return self._ask(job, args)["result"]

    def timed(self, job: str, *args: Any) -> Trial:
        return lambda: self._ask(job, args)["seconds"]

    def _ask(self, job: str, args: tuple[Any, ...]) -> Any:
        print(json.dumps([job, args]), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        assert reply, f"The worker failed at {job}."
        return json.loads(reply)
