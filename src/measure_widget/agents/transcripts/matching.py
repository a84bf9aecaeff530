"""Finds a query, verbatim, in one tool call."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from measure_widget.agents.transcripts.events import Started
from measure_widget.agents.transcripts.flow import SETUP, Proof, proof
from measure_widget.agents.transcripts.programs import (
    DATABASES,
    Runs,
    family,
    program_runs,
    tool_runs,
)
from measure_widget.analysis.shell import MAX_DEPTH, Command, split

_MAX_SCRIPT = 1 << 18
_MAX_PLACES = 20
_OPTION = re.compile(r"(?:--[\w-]+|query|sql|q)=")
_EXPANDS = re.compile(r"[$`*?\[{~]")


@dataclass(frozen=True)
class Match:
    program: str
    proof: Proof
    familiar: bool = True  # Known to run what it is given.
    echoed: str = ""  # Text that the rest of the script prints, and that proves nothing.


class StoredQuery:
    def __init__(self, text: str) -> None:
        self.text = _trimmed(text)
        self.steps = split(text.replace("\r\n", "\n"))
        # Quoting, JSON and a dropped `cd` leave these alone, so they pick the lines worth parsing.
        words = re.findall(r"[A-Za-z0-9_]+", re.sub(r"^\s*cd [^&]*&&", "", text))
        self.words = sorted(set(words), key=lambda word: (-len(word), word))[:8]

    def match(self, call: Started) -> Match | None:
        if call.server:
            values = list(_values(call.arguments))
            others = [value for value in values if not self.equals(value)]
            if others == values:
                return None
            runs = tool_runs(call.server, call.tool, call.arguments)
            return self._handed(f"{call.server}.{call.tool}", runs, others)
        text = call.command or ""
        if len(text) > _MAX_SCRIPT or not all(word in text for word in self.words):
            return None
        script = split(text)
        # Claude Code drops a leading `cd` to the folder that it is in already.
        if self.steps and self.steps[0].words == ["cd", call.folder] and self.steps[0].end == "&&":
            script = [self.steps[0], *script]
        found = self._in_script(script, depth=0)
        return max(found, key=lambda match: (match.proof, match.familiar), default=None)

    def equals(self, text: str) -> bool:
        return bool(self.text) and _trimmed(text) == self.text

    def _in_script(self, script: list[Command], depth: int) -> list[Match]:
        found: list[Match] = []
        for first in range(len(script)):
            for match, last in self._at(script, first, depth):
                others = script[:first] + script[last + 1 :]
                echoed = " ".join([match.echoed, *filter(None, map(_echoed, others))])
                level = min(match.proof, proof(script, first, last))
                found.append(replace(match, proof=level, echoed=echoed))
            if len(found) >= _MAX_PLACES:
                break
        return found

    def _at(self, script: list[Command], first: int, depth: int) -> Iterator[tuple[Match, int]]:
        """The matches that begin at this command, each with the index of its last command."""
        command = script[first]
        if self._is_next(script, first):
            programs = [step.program for step in self.steps if step.program]
            name = next((name for name in programs if name not in SETUP), "shell")
            yield Match(name, Proof.SUCCEEDED), first + len(self.steps) - 1
            return
        if depth < MAX_DEPTH:
            for inner in command.substitutions:
                for match in self._in_script(inner, depth + 1):
                    yield replace(match, proof=min(match.proof, Proof.STARTED)), first
            if text := command.script:
                yield from ((match, first) for match in self._in_script(split(text), depth + 1))
                return
        if handed := self._given_to(command):
            yield handed, first
        elif command.end == "|" and first + 1 < len(script) and self.equals(_echoed(command)):
            reader = script[first + 1]
            diverted = command.redirects or reader.stdin or "<" in dict(reader.redirects)
            if family(reader.program) in DATABASES and not diverted:
                runs = program_runs(reader, reader.args, from_stdin=True)
                if handed := self._handed(reader.program, runs, reader.args):
                    yield handed, first + 1

    def _is_next(self, script: list[Command], first: int) -> bool:
        """Whether the query's own commands stand here, with nothing piped into them."""
        count = len(self.steps)
        if not count or first + count > len(script) or (first and script[first - 1].end == "|"):
            return False
        return all(
            _same(step, script[first + index], index == 0, index == count - 1)
            for index, step in enumerate(self.steps)
        )

    def _given_to(self, command: Command) -> Match | None:
        if not command.program:
            return None
        others = [
            word
            for word in command.args
            if not (
                self.equals(word) or (_OPTION.match(word) and self.equals(word.split("=", 1)[1]))
            )
        ]
        from_stdin = len(others) == len(command.args)
        if from_stdin and not self.equals(command.stdin or ""):
            return self._wrapped_by(command)
        runs = program_runs(command, others, from_stdin)
        return self._handed(command.program, runs, others)

    def _wrapped_by(self, command: Command) -> Match | None:
        """Matches a query after a launcher that we do not know, as in `conda run -n lab QUERY`."""
        match self.steps:
            case [Command(written=[_, _, *_] as words, redirects=[], stdin=None)]:
                before = command.args[: -len(words)]
                ends_with_query = command.written[-len(words) :] == words
                if ends_with_query and program_runs(command, before, from_stdin=False) == "maybe":
                    return self._handed(command.program, "maybe", before)
        return None

    def _handed(self, program: str, runs: Runs, others: list[str]) -> Match | None:
        # A query of one word, such as `make`, is easily an argument by chance.
        familiar = runs == "yes" and len(self.text.split()) > 1
        echoed = "" if familiar else " ".join(others)  # It may only repeat what it was given.
        return None if runs == "no" else Match(program, Proof.SUCCEEDED, familiar, echoed)


def _trimmed(text: str) -> str:
    """Only what cannot change a query is ignored: outer space, indentation and a last `;`."""
    return textwrap.dedent(text.replace("\r\n", "\n")).strip().removesuffix(";").rstrip()


def _same(step: Command, command: Command, is_first: bool, is_last: bool) -> bool:
    if (step.keyword, step.stdin) != (command.keyword, command.stdin):
        return False
    start = len(command.words) - len(step.words)
    if start < 0 or command.words[start:] != step.words:
        return False
    if start and not (is_first and step.words and start in command.starts):
        return False
    # Other quotes are the same word, unless the shell would expand it.
    pairs = zip(step.written, command.written[start:], strict=True)
    if any(ours != theirs and _EXPANDS.search(ours) for ours, theirs in pairs):
        return False
    added = set(command.redirects) - {*step.redirects, ("<", "/dev/null")}
    allowed = all(op.startswith("2>") or (is_last and ">" in op) for op, _ in added)
    kept = all(each in command.redirects for each in step.redirects)
    return allowed and kept and (is_last or step.end == command.end)


def _echoed(command: Command) -> str:
    """The literal text that a command prints."""
    if command.program in ("echo", "printf") and not command.substitutions:
        return " ".join(word for word in command.args if word not in ("-n", "%s", "%s\\n"))
    return (command.stdin or "") if command.words == ["cat"] else ""


def _values(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str() | int() | float() as leaf:
                yield str(leaf)
            case dict(members):
                waiting += members.values()
            case list(items):
                waiting += items
