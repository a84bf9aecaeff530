"""Every interface takes its fields from the one declaration of a filing."""

import inspect
import json
from pathlib import Path

import pytest

import measure_widget as mw
from analysis_support import bars, make_run
from measure_widget.agents.requests.shape import shape_of
from measure_widget.hosts.mcp import schema
from measure_widget.model import record_keywords
from measure_widget.model.chart import KINDS
from measure_widget.panel.charts import LOOKS
from measure_widget.project import keywords


def test_the_generated_keywords_are_up_to_date():
    assert Path(record_keywords.__file__).read_text() == keywords.source(), "run `make generate`"


@pytest.mark.parametrize("record", [mw.record, mw.Project.record])
def test_record_has_a_typed_and_described_keyword_for_each_field(record):
    parameters = inspect.signature(record).parameters
    for name, field in mw.Filing.model_fields.items():
        assert parameters[name].annotation != inspect.Parameter.empty
        assert f"{name}: {field.description}" in record.__doc__


def test_every_kind_of_chart_can_be_drawn_and_filed_by_an_agent():
    offered = schema.FILING["properties"]["chart"]["properties"]["kind"]["enum"]
    assert list(KINDS) == list(LOOKS) == offered


def test_all_tool_definitions_are_small():
    assert len(json.dumps(schema.TOOLS)) < 10_000


def test_a_shape_has_the_layout_and_none_of_the_results():
    run = make_run(
        repeats=[4711, 4711],
        values={"a": 4711, "b": {"value": 4711, "unit": "s", "low": 4711, "high": 4711}},
        chart=bars({"x": 4711, "y": 4711}),
        table={"columns": ["n"], "rows": [[4711]]},
        sample={"n": 4711, "window_end": "4711-01-01"},
        scorecard={"scores": {"style": "A+"}, "outcome": "4711"},
    )
    shape = shape_of(run)
    assert not any(result in json.dumps(shape) for result in ("4711", "A+"))
    assert (shape["statistic"], shape["values"]["b"]["unit"]) == ("median", "s")
    assert shape["chart"]["series"][0]["points"] == "[{x, y}]"
