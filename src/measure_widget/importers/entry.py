"""What a format's reader yields, and how another tool's data is made to fit a filing."""

from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from measure_widget.importers.cursor import SourceError
from measure_widget.model import limits
from measure_widget.model.credentials import find_credential, mask_credentials
from measure_widget.model.errors import FilingError
from measure_widget.model.filing import Filing, text_fault, texts_in
from measure_widget.model.identity import fitted_title
from measure_widget.model.run import Provenance
from measure_widget.project import Draft
from measure_widget.store.merge import Copy, Head

Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
"""For a source's numbers: NaN and infinity fail these bounds."""

MASKED = "A credential in the source was masked on import."
FILE_TIME = "The file does not say when this ran. The time is that of the file."


class Restored(NamedTuple):
    """One of our own runs, from an export."""

    file: str
    head: Head
    copy: Copy

    @property
    def run_id(self) -> str:
        return self.copy.run_id


@dataclass
class Entry:
    content: Draft | Restored
    folder: str | None = None
    """Of the project that the source puts it in. `None` is the current one; '' is none at all."""
    rank: int = 0
    """Orders the runs of one moment, if the source's own order does not."""


def draft(
    run_id: str,
    fields: dict[str, Any],
    *,
    excluded: str | None = None,
    dirty: bool | None = None,
    **stamps: str | None,
) -> Draft:
    """`fields` are a filing's, with `measured_at`. `stamps` are those of a provenance."""
    try:
        filing = Filing.parse(fields)
    except FilingError:
        filing = Filing.parse(_fitted(fields))
    if filing.measured_at is None:
        raise SourceError("its time is missing")
    if not (run_id.strip() == run_id != "" and run_id.isprintable() and len(run_id) <= 100):
        run_id = derived_id(run_id)
    known = clean({name: text for name, text in stamps.items() if text} | {"run_id": run_id})
    run_id = known.pop("run_id")
    provenance = Provenance(branch=filing.branch, commit=filing.commit, dirty=dirty, **known)
    return Draft(filing, provenance, run_id, excluded)


def derived_id(*parts: object) -> str:
    """The same for the same source record. It is no help in guessing a masked credential."""
    text = mask_credentials("\n".join(map(str, parts)))
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def clean(value: Any) -> Any:
    """JSON data with its credentials masked. Text that cannot be stored is refused."""
    if text_fault(list(texts_in(value))):
        value = _masked(value)
        if fault := text_fault(list(texts_in(value))):
            raise SourceError(f"it {fault}")
    return value


def numbered(name: str, seen: Counter[str]) -> str:
    """Two benchmarks of one name in one run are not each other's history."""
    seen[name] += 1
    return name if seen[name] == 1 else f"{name} #{seen[name]}"


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return mask_credentials(value)
    if isinstance(value, list):
        return [_masked(item) for item in value]
    if isinstance(value, dict):
        return {_masked(key): _masked(item) for key, item in value.items()}
    return value


def _fitted(source: dict[str, Any]) -> dict[str, Any]:
    """Each change is told in a caveat. What cannot be fitted is left for the filing to refuse."""
    fields: dict[str, Any] = _masked(source)
    notes = [MASKED] if find_credential("\n".join(texts_in(source))) else []
    for name, limit in (("title", limits.TITLE_CHARS), ("claim", limits.CLAIM_CHARS)):
        if len(text := fields[name]) > limit:
            fields[name] = fitted_title(text) if name == "title" else f"{text[: limit - 1]}…"
            notes.append(f"The {name} was shortened on import. In full: {text}")
    if (count := len(fields.get("decisions", ()))) > limits.DECISIONS:
        fields["decisions"] = fields["decisions"][: limits.DECISIONS]
        notes.append(f"Only the first {limits.DECISIONS} of {count:,} decisions were imported.")
    if (count := len(fields.get("values") or ())) > limits.VALUES:
        fields["values"] = dict(islice(fields["values"].items(), limits.VALUES))
        notes.append(f"Only the first {limits.VALUES:,} of {count:,} numbers were imported.")
    if (count := len((table := fields.get("table") or {}).get("rows", ()))) > limits.ROWS:
        table["rows"] = table["rows"][: limits.ROWS]
        notes.append(f"Only the first {limits.ROWS:,} of {count:,} rows were imported.")
    caveats, last = [*fields.get("caveats", ()), *notes], limits.CAVEATS - 1
    return fields | {"caveats": [*caveats[:last], " · ".join(caveats[last:])]}
