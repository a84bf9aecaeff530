"""The history on a remote: a chain of commits, each of which holds one part of it.

A part is a JSON export of some runs, and an index of their ids. The indexes alone show what either
side lacks, so nothing has to be remembered of earlier pushes and pulls.
"""

from collections.abc import Iterator
from itertools import chain

import msgspec

from measure_widget.model import archive
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.remote import MAX_FILE, REF, Remote

HISTORY, INDEX = "history.json", "index.json"


class Version(msgspec.Struct):
    format_version: int


class Index(Version):
    runs: list[str]
    edits: dict[str, str]
    """For each edit's id: the run that it comes with."""
    replaced: list[str]
    """The ids of edits that were not sent, since later ones had replaced them."""


class Shared:
    """What a remote holds."""

    def __init__(self, remote: Remote, tip: str | None) -> None:
        self.remote, self.tip = remote, tip
        commits = remote.commits(tip)
        self.indexes = {
            commit: self._index(commit, text) for commit, text in self.files(commits, INDEX)
        }

    def run_ids(self) -> set[str]:
        return set(chain.from_iterable(index.runs for index in self.indexes.values()))

    def edit_ids(self) -> set[str]:
        lists = (ids for index in self.indexes.values() for ids in (index.edits, index.replaced))
        return set(chain.from_iterable(lists))

    def files(self, commits: list[str], name: str) -> Iterator[tuple[str, bytes]]:
        for commit, text in zip(commits, self.remote.files(commits, name), strict=False):
            if text is None:
                raise self.damaged(commit, f"{name} is missing, or over {MAX_FILE // 2**20} MB")
            yield commit, text

    def damaged(self, commit: str, cause: str) -> MeasureError:
        is_first = commit == self.remote.commits(self.tip)[0]
        return MeasureError(
            f"The history on {self.remote.name} is damaged at its commit {commit[:12]}: {cause}. "
            "Nothing was changed. To drop that commit and those after it, run "
            f"`git push --force {self.remote.name} {'' if is_first else f'{commit[:12]}~'}:{REF}`; "
            "then everyone's next push brings back what they have."
        )

    def _index(self, commit: str, text: bytes) -> Index:
        try:
            if (
                version := msgspec.json.decode(text, type=Version).format_version
            ) > archive.VERSION:
                raise MeasureError(
                    f"The history on {self.remote.name} is in format {version}, and this version "
                    f"reads up to {archive.VERSION}. Nothing was changed. "
                    "Upgrade with `pip install -U measure-widget`."
                )
            return msgspec.json.decode(text, type=Index)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise self.damaged(commit, f"{INDEX}: {str(error)[:200]}") from None
