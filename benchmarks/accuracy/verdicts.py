"""Score the judge, beside three common rules, on real timings.

    python benchmarks/accuracy/verdicts.py FOLDER [--part tuning|held-out]

FOLDER holds two files of public data, which docs/verdicts.md describes: `jmh-processes.json.gz`
and `ci-histories.json.gz`.

The tuning part is the JMH benchmarks with an even index and the first half of each CI suite's
jobs. The held-out part is the rest; its jobs have the first half as their earlier history.

Processes. Each benchmark's ten processes are dealt into five a side, in 20 seeded shuffles.
A trial starts with one run a side, and adds runs while the outcome is unsettled.

CI histories. The base is the last 64 jobs. The next three jobs stand in for further runs.
- A job is scored if it has at least 10 jobs before it and 5 after it, and a benchmark in it if it
  was measured in at least 5 earlier jobs, in this one and in the next 5.
- A benchmark's *level was the same afterwards* if its median over the next 10 jobs (or those that
  remain) is within a factor of 1.1 of its median over the previous 10. The job is in neither.
- A job is *falsely red* if any benchmark is called worse whose level was the same afterwards.
- A job is *clean* if nothing was planted and every benchmark's level was the same afterwards, or
  better. It is run again while nothing is worse and something is unsettled.
- A slowdown is planted in one benchmark at a time, among those whose level was the same
  afterwards: up to four a job, taken in turn. In the pooled figures every job weighs the same.
"""

import argparse
import gzip
import json
import math
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from rules import RULES, Case


def score_processes(rule, benchmarks):
    figures = defaultdict(list)
    shuffler = random.Random(0)
    for processes in benchmarks * 20:
        dealt = shuffler.sample(processes, 10)
        for factor in (1.0, 1.1):
            base, new = dealt[:5], [[value * factor for value in run] for run in dealt[5:]]
            bases = news = 1
            first = last = rule([Case(base[:1], new[:1], one_base_commit=True)])[0]
            while last.outcome == "unsettled":
                counts = min(5, bases + last.more_base), min(5, news + last.more_new)
                if counts == (bases, news):  # It stays unsettled, which is no change and no catch.
                    break
                bases, news = counts
                last = rule([Case(base[:bases], new[:news], one_base_commit=True)])[0]
            if factor == 1:
                figures["false, 1 run %"].append(100 * (first.outcome in ("worse", "better")))
                figures["false, end %"].append(100 * (last.outcome in ("worse", "better")))
                figures["runs, unchanged"].append(bases + news)
            else:
                figures["10% caught %"].append(100 * (last.outcome == "worse"))
                figures["runs, slowed"].append(bases + news)
    return figures


def jobs_of(suite, part):
    """Each job's cases, with four new runs, and the factor by which each level got worse."""
    half = len(suite["jobs"]) // 2
    rows = suite["jobs"][:half] if part == "tuning" else suite["jobs"]
    for at in range(10 if part == "tuning" else half, len(rows) - 5):
        job, moves = [], []
        for index, benchmark in enumerate(suite["benchmarks"]):
            before = [row[index] for row in rows[:at] if row[index]][-64:]
            coming = [row[index] for row in rows[at : at + 11]]
            if len(before) >= 5 and all(coming[:6]):
                higher = benchmark["higher_is_better"]
                job.append(
                    Case(
                        [[v] for v in before], [[v] for v in coming[:4]], higher, benchmark["unit"]
                    )
                )
                ratio = median(filter(None, coming[1:])) / median(before[-10:])
                moves.append(1 / ratio if higher else ratio)
        if job:
            yield job, moves


def slowed(case, factor):
    factor = 1 / factor if case.higher_is_better else factor
    return case._replace(new=[[run[0] * factor] for run in case.new])


def looks_at(rule, job, watched, most=4):
    """The watched benchmarks' verdicts after each run, until none of them calls for another."""
    looks = []
    for runs in range(1, most + 1):
        looks.append(rule([case._replace(new=case.new[:runs]) for case in job])[watched])
        suspect = any(v.outcome == "unsettled" for v in looks[-1])
        if not suspect or any(v.outcome == "worse" for v in looks[-1]):
            break
    return looks


def score_suite(rule, suite, part):
    figures = defaultdict(list)
    for turn, (job, moves) in enumerate(jobs_of(suite, part)):
        same = [index for index, move in enumerate(moves) if 1 / 1.1 <= move <= 1.1]
        looks = looks_at(rule, job, slice(None))
        for name, look in (("red, 1 run %", looks[0]), ("red, end %", looks[-1])):
            figures[name].append(100 * any(look[index].outcome == "worse" for index in same))
        if max(moves) <= 1.1:
            figures["more runs, clean"].append(len(looks) - 1)
        chosen = {same[(4 * turn + step) % len(same)] for step in range(4 if same else 0)}
        for name, factor, most in (("50% at once %", 1.5, 1), ("25% caught %", 1.25, 4)):
            caught = []
            for index in chosen:
                planted = [*job[:index], slowed(job[index], factor), *job[index + 1 :]]
                last = looks_at(rule, planted, slice(index, index + 1), most)[-1][0]
                caught.append(100 * (last.outcome == "worse"))
            if caught:
                figures[name].append(fmean(caught))
    return figures


def show(title, rows):
    names = list(dict.fromkeys(name for figures in rows.values() for name in figures))
    print(f"\n{title:52}", *(f"{name:>16}" for name in names))
    for label, figures in rows.items():
        print(f"  {label:50}", *(f"{fmean(figures[name] or [math.nan]):16.2f}" for name in names))


def main():
    parser = argparse.ArgumentParser(description="Score verdicts on real timings.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["tuning", "held-out"], default="held-out")
    arguments = parser.parse_args()
    processes, suites = (
        json.loads(gzip.decompress((arguments.folder / f"{name}.json.gz").read_bytes()))
        for name in ("jmh-processes", "ci-histories")
    )
    processes = processes[0::2] if arguments.part == "tuning" else processes[1::2]
    scores = {name: score_processes(rule, processes) for name, rule in RULES.items()}
    show(f"Processes ({len(processes)} benchmarks)", scores)
    for name, rule in RULES.items():
        rows = {"pooled": defaultdict(list)}
        for number, suite in enumerate(suites):
            figures = score_suite(rule, suite, arguments.part)
            rows[f"{number} {suite['source']} ({len(suite['benchmarks'])})"] = figures
            for figure, values in figures.items():
                rows["pooled"][figure] += values
        show(f"CI histories: {name} ({len(rows['pooled']['red, end %'])} jobs)", rows)


if __name__ == "__main__":
    main()
