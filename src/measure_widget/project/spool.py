"""Validating a whole batch before the store is locked, without holding it in memory."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from measure_widget.model import limits
from measure_widget.model.errors import FilingError, MeasureError
from measure_widget.model.fields import VALIDATED
from measure_widget.model.filing import Filing

_IN_MEMORY = 16 * 2**20


@dataclass
class Spool:
    """Valid filings, which can be read again and again."""

    file: IO[bytes]
    size: int

    def __iter__(self) -> Iterator[Filing]:
        self.file.seek(0)
        for line in self.file:
            yield Filing.model_validate_json(line, context=VALIDATED)


@contextmanager
def validated(filings: Iterable[Filing | Mapping[str, Any]]) -> Iterator[Spool]:
    """A slow or failing source then never holds up other writers."""
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as spool:
        number = 0
        for number, given in enumerate(filings, start=1):
            if number > limits.BATCH:
                raise FilingError(
                    f"A batch is over the limit of {limits.BATCH:,} filings. Split it."
                )
            try:
                filing = given if isinstance(given, Filing) else Filing.parse(given)
                spool.write(filing.model_dump_json(exclude_defaults=True).encode() + b"\n")
            except FilingError as error:
                raise FilingError(f"Filing {number}: {error} Nothing was filed.") from None
            except OSError as error:
                raise MeasureError(f"Cannot write a temporary file: {error.strerror}.") from None
        yield Spool(spool, number)
