"""Holds what has been read until the store is locked, and gives it back in the order to write."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, Restored
from measure_widget.model import limits
from measure_widget.project import Draft

# A run's time, its rank, and its offset in the file.
_Place = tuple[float, int, int]
# By folder, then by a hash of the measurement's name. A collision only interleaves two.
_Index = defaultdict[str | None, defaultdict[int, list[_Place]]]


class Staging:
    """`file` must be a private temporary one, since what is in it is unpickled."""

    def __init__(self, file: IO[bytes]) -> None:
        self.size = 0
        self._file = file
        self._index = _new_index()

    def add(self, entries: Iterable[Entry]) -> None:
        """All of one source or, if reading it fails, none."""
        index, size = _new_index(), self.size
        for size, entry in enumerate(entries, start=self.size + 1):
            if size > limits.BATCH:
                raise SourceError(
                    f"takes this import over the limit of {limits.BATCH:,} runs. Import it in parts"
                )
            content = entry.content
            if isinstance(content, Restored):  # An export is in order already.
                name: object = (content.file, content.head.id)
                place = (0.0, 0, self._file.tell())
            else:
                filing = content.filing
                assert filing.measured_at
                name = filing.id or (filing.title, filing.query)
                place = (filing.measured_at.timestamp(), entry.rank, self._file.tell())
            index[entry.folder][hash(name)].append(place)
            pickle.dump(content, self._file, pickle.HIGHEST_PROTOCOL)
        self.size = size
        for folder, measurements in index.items():
            for measurement, places in measurements.items():
                self._index[folder][measurement] += places

    def folders(self) -> list[str | None]:
        return list(self._index)

    def count(self, folders: Iterable[str | None]) -> int:
        return sum(len(places) for folder in folders for places in self._index[folder].values())

    def runs(self, folders: Iterable[str | None]) -> Iterator[Draft | Restored]:
        """One measurement after another, each from its oldest run."""
        merged: defaultdict[int, list[_Place]] = defaultdict(list)
        for folder in folders:
            for measurement, places in self._index[folder].items():
                merged[measurement] += places
        for places in merged.values():
            for _, _, offset in sorted(places):
                self._file.seek(offset)
                yield pickle.load(self._file)


def _new_index() -> _Index:
    return defaultdict(lambda: defaultdict(list))
