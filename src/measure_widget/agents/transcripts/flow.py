"""What a script's exit status of 0 says about some of its commands.

A transcript records one status for a whole script, and `false && QUERY; echo done` gives 0 too.
"""

from enum import IntEnum
from itertools import pairwise, takewhile

from measure_widget.analysis.shell import CLOSERS, OPENERS, Command

SETUP = frozenset({"", ".", "cd", "echo", "export", "mkdir", "pushd", "set", "sleep", "source"})
_DIVERTING = frozenset({"alias", "break", "continue", "exit", "kill", "return", "trap"})


class Proof(IntEnum):
    NONE = 0  # They may have been skipped, or their failure was caught.
    STARTED = 1  # They were reached, but a later command's status replaced theirs.
    SUCCEEDED = 2


class _Guard(IntEnum):
    NONE = 0
    AND = 1  # Reached only if an earlier command succeeded.
    UNKNOWN = 2


def proof(script: list[Command], first: int, last: int) -> Proof:
    """Tells what a status of 0 proves about the commands `first` to `last`, both included."""
    guard = _guard(script[:first])
    if guard == _Guard.UNKNOWN or _is_caught(script[last:]):
        return Proof.NONE
    if guard == _Guard.AND and not set(_links(script[first:])) <= {"&&", "|"}:
        return Proof.NONE
    links = _links(script[last:])
    kept = set(links) <= {"&&", "|"} and links[:1] != ["|"]
    return Proof.SUCCEEDED if kept else Proof.STARTED


def _guard(before: list[Command]) -> _Guard:
    """What has to hold for the command after these to be reached."""
    guard, link = _Guard.NONE, ";"
    blocks: list[tuple[_Guard, bool]] = []
    for command in before:
        if command.keyword in ("function", "case", "!") or _diverts(command, link):
            return _Guard.UNKNOWN
        if command.keyword in OPENERS:
            blocks.append((guard, _always_runs(command)))
            guard = _Guard.NONE
            continue
        if command.keyword in CLOSERS and blocks:
            guard = blocks.pop()[0]
        link = command.end
        if link == "||":
            guard = _Guard.UNKNOWN
        elif link == "&&" and (
            command.keyword or command.redirects or command.program not in SETUP
        ):
            guard = max(guard, _Guard.AND)
        elif link in (";", "&"):
            guard = _Guard.NONE
    return max([guard, *(outer if runs else _Guard.UNKNOWN for outer, runs in blocks)])


def _always_runs(opener: Command) -> bool:
    if opener.keyword == "for":
        items = opener.words[2:]
        return any("$" not in item or item.startswith("$(seq ") for item in items)
    return opener.keyword in ("(", "{")


def _gives_up(command: Command, link: str) -> bool:
    """Whether the command is an `exit` that leaves a status other than 0."""
    if command.program != "exit":
        return False
    if not command.args:  # It passes on the status of the command before it.
        return link == "||"
    status = command.args[0]
    return status.isdecimal() and status.strip("0") != ""


def _diverts(command: Command, link: str) -> bool:
    if command.words[:1] == ["exec"]:
        return len(command.words) > 1
    return command.program in _DIVERTING and not _gives_up(command, link)


def _links(rest: list[Command]) -> list[str]:
    """The operators from the first of these commands on, but for a `;` that only ends a block."""
    followers = [command.keyword for command in rest[1:]] + ["}"]
    return [
        command.end
        for command, follower in zip(rest, followers, strict=True)
        if command.keyword not in OPENERS and not (command.end == ";" and follower in (")", "}"))
    ]


def _is_caught(rest: list[Command]) -> bool:
    """Whether `||` offers another way on, should the first of these commands fail."""
    same_list = takewhile(
        lambda pair: pair[0].end != ";" or pair[1].keyword in CLOSERS, pairwise(rest)
    )
    return any(left.end == "||" and not _gives_up(right, "||") for left, right in same_list)
