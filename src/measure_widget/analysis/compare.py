"""Any two runs, number by number: what rose, fell, appeared and vanished."""

import math
from collections import Counter

from measure_widget.analysis.arithmetic import difference, percent_change
from measure_widget.analysis.likeness import why_unlike
from measure_widget.model.content import Content
from measure_widget.model.findings import Change, Comparison
from measure_widget.model.quantities import Quantity, quantities
from measure_widget.model.units import conversion

_Key = tuple[str, str, str, int]
"""Part, series, label, and which of several alike it is."""


def compare_runs(before: Content, after: Content) -> Comparison:
    if why := why_unlike(before, after):
        return Comparison(refusal=f"The two runs have different {why}, so they are not compared.")
    old, new = _keyed_pair(list(quantities(before)), list(quantities(after)))
    changes: dict[tuple[object, ...], list[Change]] = {}
    unchanged = 0
    for key in new | old:
        found = _changes(key, old.get(key), new.get(key))
        unchanged += not found
        for change in found:
            # A chart often draws the table or the values beside it. Each change is listed once.
            alike = changes.setdefault((change.label, change.before, change.after), [])
            if not alike or alike[0].part == change.part:
                alike.append(change)
    listed = [change for alike in changes.values() for change in alike]
    return Comparison(changes=sorted(listed, key=_largest_first), unchanged=unchanged)


def _keyed_pair(
    old: list[Quantity], new: list[Quantity]
) -> tuple[dict[_Key, Quantity], dict[_Key, Quantity]]:
    keys = {it.column for it in (*old, *new) if it.role == "label"}
    old, new = _compared(old, keys), _compared(new, keys)
    sides = (old, new)
    named = any(len({it.column for it in side if it.part == "chart"}) > 1 for side in sides)
    whole = _keyed(old, named, None), _keyed(new, named, None)
    # Text after the first column, such as a status, may change without making it another row.
    short = _keyed(old, named, 1), _keyed(new, named, 1)
    is_enough = all(key[3] == 1 for side in short for key in side if key[0] == "table")
    matches_more = len(short[0].keys() & short[1].keys()) > len(whole[0].keys() & whole[1].keys())
    return short if is_enough and matches_more else whole


def _compared(side: list[Quantity], keys: set[str | None]) -> list[Quantity]:
    """A lone row of numbers is named by the column that names the other run's rows."""
    cells = [it for it in side if it.part == "table"]
    if cells and not cells[0].labels and cells[0].column in keys:
        label = (str(cells[0].filed),)
        side = [it._replace(labels=label) if it in cells else it for it in side if it != cells[0]]
    return [it for it in side if it.role in ("tracked", "compared")]


def _keyed(side: list[Quantity], named: bool, depth: int | None) -> dict[_Key, Quantity]:
    """Repeated labels are matched in order."""
    seen: Counter[tuple[str, str, str]] = Counter()
    keyed = {}
    for quantity in side:
        has_series = named if quantity.part == "chart" else quantity.part != "scorecard"
        series = (quantity.column or "") if has_series else ""
        place = quantity.part, series, " · ".join(quantity.labels[:depth])
        seen[place] += 1
        keyed[*place, seen[place]] = quantity
    return keyed


def _changes(key: _Key, old: Quantity | None, new: Quantity | None) -> list[Change]:
    """Empty if it is unchanged. If its unit cannot be converted, one went and another came."""
    place = {"part": key[0], "series": key[1], "label": key[2]}
    factor = conversion(old.unit, new.unit) if old and new else None
    if old and new and factor and math.isfinite(before := old.value * factor):
        if (absolute := difference(before, new.value)) == 0:
            return []
        moved = Change(
            **place,
            kind="rose" if new.value > before else "fell",
            before=before,
            after=new.value,
            absolute=absolute,
            percent=percent_change(before, new.value),
            unit=new.unit,
        )
        return [moved]
    changes = []
    if new:
        changes.append(Change(**place, kind="appeared", after=new.value, unit=new.unit))
    if old:
        changes.append(Change(**place, kind="vanished", before=old.value, unit=old.unit))
    return changes


def _largest_first(change: Change) -> tuple[int, float]:
    rank = {"appeared": 1, "vanished": 2}.get(change.kind, 0)
    return rank, -abs((change.after or 0) - (change.before or 0))
