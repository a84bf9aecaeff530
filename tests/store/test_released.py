"""`released/` holds a store of demo data in each released format, and what was read from it."""

import gzip
import json
from pathlib import Path

import pytest

from measure_widget.project.catalog import Catalog
from measure_widget.store import open_store
from measure_widget.store.schema import MIGRATIONS


def unpacked(name):
    return gzip.decompress((Path(__file__).parent / "released" / f"{name}.gz").read_bytes())


def like(actual, expected):
    """`actual` without the keys that later versions added."""
    if isinstance(expected, dict):
        return {key: like(actual[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [like(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_released_store_opens_whole_and_takes_new_runs(version, tmp_path):
    (tmp_path / "store").write_bytes(unpacked(f"format-{version}.sqlite"))
    expected = json.loads(unpacked(f"format-{version}.json"))
    project = Catalog(open_store(str(tmp_path / "store"), False)).open(expected["key"])
    runs = {
        id: [run.model_dump(mode="json") for run in project.runs(id, trashed=True)]
        for id, _, _ in project.measurements()
    }
    cards = [card.model_dump(mode="json") for card in project.cards()]
    assert like({"key": project.key, "cards": cards, "runs": runs}, expected) == expected

    last = project.card("checkout-latency").latest
    again = last.model_dump(include={"id", "title", "claim", "query", "measured_at"})
    card = project.record(**again, value=last.value + 1, branch=last.branch)
    assert (card.delta.absolute, len(card.shifts)) == (pytest.approx(1), 1)
