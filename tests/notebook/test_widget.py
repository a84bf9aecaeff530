import json
import queue
import re

import ipywidgets
import pytest

import measure_widget as mw
from support import CHECKOUT


@pytest.fixture(autouse=True)
def close_widgets():
    yield
    ipywidgets.Widget.close_all()


def test_the_synced_traits_are_those_that_the_page_declares(project):
    source = (CHECKOUT / "js/src/hosts/notebook.ts").read_text()
    declared = re.findall(r"(\w+):", re.search(r"interface Traits \{(.*?)\}", source, re.S)[1])
    inherited = {*ipywidgets.DOMWidget().keys, "_esm", "_anywidget_id"}
    assert set(mw.Panel().keys) - inherited == set(declared)


def test_panels_share_one_plotly_which_returns_after_close_all(project):
    holder = mw.Panel()._plotly
    assert ipywidgets.VBox([mw.Panel()]).children[0]._plotly is holder
    ipywidgets.Widget.close_all()
    assert mw.Panel()._plotly.comm is not None


def test_a_page_cannot_set_a_trait(project):
    panel = mw.Panel()
    panel.set_state({"_page": {}, "_esm": ""})
    assert panel._page
    assert panel._esm


def test_under_a_megabyte_is_sent_and_little_is_saved(project):
    points = [{"x": n, "y": n / 7} for n in range(500)]
    chart = {"kind": "line", "series": [{"name": name, "points": points} for name in "abc"]}
    project.record_many(
        {"title": f"M {n}", "claim": f"Claim {n}", "caveats": ["Careful."], "chart": chart}
        for n in range(20)
    )
    panel = mw.Panel()
    saved = panel._repr_mimebundle_()[0]
    assert len(json.dumps([panel.get_state(), saved])) + len(panel._plotly.gzipped) < 1_000_000
    assert len(json.dumps(saved)) < 70_000
    assert "<script" not in saved["text/html"]
    assert all(words in saved["text/html"] for words in ("Claim 19", "Careful.", "0.1429"))
    assert all(words in saved["text/plain"] for words in ("Claim 19", "Careful.", "of 20"))


def test_a_filing_is_pushed_without_being_asked_for(project):
    panel, sent = mw.Panel(), queue.Queue()
    panel.send = sent.put
    project.record(title="New", claim="C", value=1)
    assert sent.get(timeout=60)["changes"]["cards"][0]["title"] == "New"
