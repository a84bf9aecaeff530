"""Filings for tests: ready-made ones, and strategies for any valid filing or any JSON."""

from hypothesis import strategies as st

from measure_widget.model.credentials import find_credential


def number(value=1, **fields):
    return {"title": "Build time", "claim": "It builds.", "value": value, "query": "make"} | fields


def chart(points, **fields):
    series = [{"name": "s", "points": [{"x": x, "y": y} for x, y in points]}]
    return {"title": "Chart", "claim": "It varies.", "chart": {"series": series} | fields}


texts = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=30
).filter(lambda text: text.strip() and not find_credential(text))
numbers = st.integers(-(10**30), 10**30) | st.floats(allow_nan=False, allow_infinity=False)
points = st.lists(
    st.fixed_dictionaries({"x": texts | numbers, "y": st.none() | numbers}),
    min_size=1,
    max_size=5,
    unique_by=lambda point: str(point["x"]),
)
charts = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["bar", "line", "area", "point"]),
        "x_type": st.just("category"),
        "series": st.lists(
            st.fixed_dictionaries({"name": texts, "points": points}), min_size=1, max_size=3
        ),
    }
)
cells = st.none() | st.booleans() | numbers | texts
tables = st.fixed_dictionaries(
    {
        "columns": st.lists(texts, min_size=2, max_size=2),
        "rows": st.lists(st.lists(cells, min_size=2, max_size=2), max_size=4),
    }
)
segments = st.fixed_dictionaries({"name": texts, "value": numbers, "weight": st.integers(1, 10**9)})
valid_filings = st.fixed_dictionaries(
    {"title": texts, "claim": texts, "value": numbers},
    optional={
        "question": texts,
        "query": texts,
        "source": texts,
        "unit": texts,
        "higher_is_better": st.booleans(),
        "caveats": st.lists(texts, max_size=3),
        "chart": charts,
        "table": tables,
        "sample": st.fixed_dictionaries({"n": st.integers(0, 10**9)}),
        "breakdown": st.fixed_dictionaries(
            {
                "by": texts,
                "segments": st.lists(
                    segments, min_size=1, max_size=3, unique_by=lambda s: s["name"]
                ),
            }
        ),
        "scorecard": st.fixed_dictionaries(
            {"scores": st.dictionaries(texts, numbers | st.sampled_from(["A-", "N/A"]), max_size=3)}
        ),
        "decisions": st.lists(
            st.fixed_dictionaries({"question": texts, "chosen": texts}), max_size=2
        ),
        "stale_after": st.sampled_from(["12h", "99999w"]),
    },
)

KEYS = (
    "id title claim query caveats value unit chart table sample breakdown scorecard decisions "
    "retrospective measured_at stale_after parent metric series points x y kind x_type columns "
    "rows n window_end by segments name weight scores chosen alternatives"
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=12,
)
