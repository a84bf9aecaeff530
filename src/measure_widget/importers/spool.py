"""Holds what has been read until the store is locked, and gives it back in the order to write."""

import pickle
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import IO

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, Restored
from measure_widget.model import limits
from measure_widget.project import Draft

# A run's time, its rank, its offset in the file, and its id.
_Place = tuple[float, int, int, str]
_Index = defaultdict[str | None, defaultdict[Hashable, list[_Place]]]


class Spool:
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
            run = content.run if isinstance(content, Restored) else content.filing
            run_id = content.run.run_id if isinstance(content, Restored) else content.run_id
            assert run.measured_at
            assert run_id
            place = (run.measured_at.timestamp(), entry.rank, self._file.tell(), run_id)
            index[entry.folder][run.id or (run.title, run.query)].append(place)
            pickle.dump(content, self._file, pickle.HIGHEST_PROTOCOL)
        self.size = size
        for folder, measurements in index.items():
            for measurement, places in measurements.items():
                self._index[folder][measurement] += places

    def folders(self) -> list[str | None]:
        return list(self._index)

    def runs(self, folders: Iterable[str | None]) -> Iterator[tuple[str, int]]:
        """Ids and offsets: one measurement after another, each from its oldest run."""
        merged: defaultdict[Hashable, list[_Place]] = defaultdict(list)
        for folder in folders:
            for measurement, places in self._index[folder].items():
                merged[measurement] += places
        for places in merged.values():
            yield from ((run_id, offset) for _, _, offset, run_id in sorted(places))

    def load(self, offset: int) -> Draft | Restored:
        self._file.seek(offset)
        content: Draft | Restored = pickle.load(self._file)
        return content


def _new_index() -> _Index:
    return defaultdict(lambda: defaultdict(list))
