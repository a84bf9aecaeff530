"""What `measure-run` adds to a command, and how its time compares with hyperfine's."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Row
from benchmarks.sites import Site, mixed
from benchmarks.timing import Size, Trial, cold, medians
from support import BIN


def run(size: Size) -> Iterator[Row]:
    site = Site("shop", mixed(size(10_000, 300)))

    def measured(*args: object) -> Trial:
        return cold(BIN / "measure-run", *args, cwd=site.folder, env=site.env)

    def filed(*words: str) -> Trial:
        def trial() -> float:
            measured("--id", words[0], "--", *words)()
            return site.project.card(words[0]).latest.value

        return trial

    def by_hyperfine(*words: str) -> Trial:
        def trial() -> float:
            cold(
                shutil.which("hyperfine"),
                "-Nr1",
                "--output=pipe",
                "--export-json=h.json",
                " ".join(words),
            )()
            return json.loads(Path("h.json").read_text())["results"][0]["mean"]

        return trial

    results = Path("results.txt").absolute()
    results.write_text("".join(f"BenchmarkN{it}-2 9 {100 + it} ns/op\n" for it in range(100)))
    for job, args, target in (
        ("`measure-run -- true`, cold", ("--", "true"), 0.2),
        ("With a `METRIC` line", ("--", "echo", "METRIC total_ms=1"), 0.2),
        (
            "With `--read` of 100 benchmarks",
            ("--read", results.name, "--", "cp", results, "."),
            None,
        ),
    ):
        ours, floor = medians(size(20, 3), measured(*args), cold(shutil.which("true")))
        yield Row(job, ours.seconds, floor=("`true`", floor.seconds), under=target)

    for words, has_target in ((("sleep", "0.05"), True), (("seq", "10000000"), False)):
        ours, peer = medians(size(20, 3), filed(*words), by_hyperfine(*words))
        job = f"The time filed for `{' '.join(words)}`"
        yield Row(job, ours, peer=("hyperfine", peer))
        if has_target:
            yield Row(
                f"{job}: its distance from hyperfine's", abs(ours / peer - 1) * 100, "%", under=2
            )
