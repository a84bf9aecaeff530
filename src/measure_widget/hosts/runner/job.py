"""What `measure-run` was asked to measure, and how one execution of it becomes filings."""

import os
import re
import shlex
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.phrases import result_text
from measure_widget.hosts.runner.execution import Command, Execution, execute
from measure_widget.hosts.runner.homes import Homes
from measure_widget.hosts.runner.metric_lines import (
    MetricLines,
    as_values,
    passed_over,
    printed_numbers,
)
from measure_widget.model.errors import FilingError, MeasureError
from measure_widget.model.filing import Filing
from measure_widget.model.quantities import single_number, tracked
from measure_widget.model.run import Run, Verification
from measure_widget.model.text import MAX_FILE
from measure_widget.model.units import conversion
from measure_widget.project import Draft, Filer
from measure_widget.workspace.checkout import Checkout, git
from measure_widget.workspace.git_state import git_state

if TYPE_CHECKING:
    from measure_widget.hosts.runner.reading import Reader

OUTPUT = "-"
_FILER = Filer("measure-run")
_SEEN = "measure-run executed it, and filed its result."
_CHANGED = "Tracked files or the commit changed while it ran. It is filed as the code before that."
_FOLDERS = re.compile(r"""(?<![\w:/.~})*])/(?:[^\s/'"]+/)+""")
_TO_BE_WRITTEN = "To be written."

Fields = dict[str, Any]


@dataclass
class Job:
    command: Command
    given: Fields
    """The fields of a filing that the user gave."""
    options: list[str]
    """What a re-run must pass, to file to the same cards."""
    read: str | None = None
    reader: "Reader | None" = None
    earlier: list[Run] = field(default_factory=list)
    """The latest runs of the cards that it has filed to before."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def query(self) -> str:
        return shlex.join(self.command.words)

    @cached_property
    def _name(self) -> str:
        """For a title, and so an id: on one line, and without this machine's folders."""
        return " ".join(_FOLDERS.sub("", self.query).split())

    @cached_property
    def _homes(self) -> Homes:
        return Homes(self.given.get("id"), self.given.get("title"), self.query, self.earlier)

    def require_valid(self) -> None:
        """What would be refused afterwards is refused before the command takes its time."""
        Filing.parse({"title": "-", "claim": "-", "value": 0, "query": self.query} | self.given)

    def measure(self, checkout: Checkout) -> list[Draft]:
        """Execute the command once in that checkout's folder."""
        provenance = _FILER.provenance(checkout, live=True)
        execution, results = (self._read if self.reader else self._watch)(checkout.folder)
        state = git_state(checkout)
        has_changed = (state.commit, state.changes) != (provenance.commit, provenance.changes)
        if has_changed:
            self.notes.append(_about_changes(checkout))
        seen = Verification(
            status="ran",
            started_at=execution.started_at,
            finished_at=execution.finished_at,
            reason=_SEEN,
        )
        drafts = []
        for fields in results:
            excluded, name = fields.pop("excluded", None), fields.pop("name", None)
            fields["caveats"] = [*fields.get("caveats", ()), *[_CHANGED] * has_changed]
            filing = self._filing(fields, name, is_alone=len(results) == 1)
            draft = Draft(filing, provenance, None, excluded, seen, run_options=self.options)
            draft.result_name = name
            drafts.append(draft)
        return drafts

    def _watch(self, folder: Path) -> tuple[Execution, list[Fields]]:
        output, errors = MetricLines(), MetricLines()
        is_one_stream = os.path.sameopenfile(1, 2)  # Then one pipe keeps the lines in their order.
        execution = execute(self.command, folder, output, None if is_one_stream else errors)
        numbers, caveats = printed_numbers([errors, output])
        if missed := passed_over([errors, output]):
            caveats.append(f"Not filed, since METRIC does not start its line: {missed}.")
            self.notes.append(f"{caveats[-1]} Print a line break before it.")
        same = (run for run in self.earlier if run.query == self.query and not run.result_name)
        if gone := [name for run in same for name in run.values or () if name not in numbers]:
            if not numbers:
                raise FilingError("The command printed no METRIC line, though it did before.")
            self.notes.append(f"Printed before, but not this time: {', '.join(gone[:20])}.")
        if numbers:
            values = as_values(numbers, self.given, self.earlier)
            return execution, [
                {"values": values, "title": f"Metrics of {self._name}", "caveats": caveats}
            ]
        unit = self.given.get("unit", "s")
        if not (factor := conversion("s", unit)):
            raise FilingError(
                f"The command printed no METRIC line, and its time cannot be given in {unit}."
            )
        time = {"value": float(f"{execution.seconds * factor:.6g}"), "higher_is_better": False}
        claim = f"It took {spoken(execution.seconds)}."
        words = {"title": f"Time of {self._name}", "claim": claim, "caveats": caveats}
        return execution, [time | words | {"unit": unit}]

    def _read(self, folder: Path) -> tuple[Execution, list[Fields]]:
        from measure_widget.hosts.runner.reading import stamps_under

        assert self.reader
        assert self.read
        if self.read == OUTPUT:
            with tempfile.TemporaryFile() as copy:
                execution = execute(self.command, folder, lambda it: _keep(it, copy), len)
                results = self.reader.printed(copy)
        else:
            before = stamps_under(path := folder / self.read)
            execution = execute(
                self.command, folder, len, None if os.path.sameopenfile(1, 2) else len
            )
            results = self.reader.written(path, self.read, before)
        if not results:
            place = "The command's output" if self.read == OUTPUT else self.read
            raise MeasureError(f"{place} holds no result that could be read.")
        return execution, results

    def _filing(self, found: Fields, name: str | None, is_alone: bool) -> Filing:
        title = found.get("title", f"Result of {self._name}")
        given = self.given | (
            self._homes.of(name, is_alone) if name else self._homes.of_only(title)
        )
        if not is_alone and given.pop("claim", None):
            self.notes.append("There are several results, so --claim is not used.")
        given["caveats"] = [*given.get("caveats", ()), *found["caveats"]]
        stated = {name: found[name] for name in ("unit", "statistic") if found.get(name)}
        filing = Filing.parse(
            {"claim": _TO_BE_WRITTEN, **found, **given, **stated, "query": self.query}
        )
        if filing.claim == _TO_BE_WRITTEN:
            filing.claim = _claim_of(filing)
        return filing


def _keep(piece: bytes, copy: IO[bytes]) -> None:
    if copy.tell() > MAX_FILE:
        raise OSError("The command's output is over the limit of 1 GB")
    copy.write(piece)


def _about_changes(checkout: Checkout) -> str:
    names = (git(checkout.top, "diff", "--name-only", "-z", "HEAD", "--") or "").split("\0")[:-1]
    now = f" These now differ from the commit: {', '.join(names[:5])}." if names else ""
    return (
        f"The code changed while the command ran, so `check` and further runs take it for other "
        f"code.{now} If the command writes a tracked file, have it write an untracked one."
    )


def _claim_of(filing: Filing) -> str:
    if single_number(filing) is not None:
        return f"The result is {result_text(filing)}."
    return f"It gave {'' if tracked(filing) else 'a '}{result_text(filing)}."
