import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from measure_widget.agents.requests.prompts import write_prompt
from measure_widget.agents.requests.types import Request
from measure_widget.model.run import Run
from measure_widget.model.times import now

MOMENT = now()


def prompt_for(by=None, **fields):
    stamps = {"id": "a", "run_id": "r", "measured_at": MOMENT, "provenance": {}}
    run = Run(**stamps | {"title": "T", "claim": "C", "query": "make", "value": 1} | fields)
    times = {"created_at": MOMENT, "expires_at": MOMENT}
    return write_prompt(run, Request(id="req-1", measurement=run.id, by=by, link="x", **times))


def parts(prompt):
    """Our own sentences, the details and the query, as a Markdown reader divides them."""
    tokens = MarkdownIt().parse(prompt)
    details, query = [token.content for token in tokens if token.type == "fence"]
    prose = [token.content for token in tokens if token.type == "inline"]
    return prose, json.loads(details), query.removesuffix("\n")


def test_the_prompt_says_who_asked_what_to_file_and_what_not_to_do():
    chart = {
        "kind": "line",
        "x_label": "Week",
        "series": [{"name": "EU", "points": [{"x": 1, "y": 4711}]}],
    }
    filed = {"question": "Q?", "source": "prod", "caveats": ["Bots."], "chart": chart}
    prompt = prompt_for(provenance={"folder": "etl/sql"}, claim="It is 4711.", **filed)
    _, details, query = parts(prompt)
    for words in ("The user asked", "Do not rewrite", "file nothing", "report_failure", "req-1"):
        assert words in prompt
    assert f"{MOMENT:%Y-%m-%dT%H:%M:%SZ}" in prompt
    assert (details["id"], details["folder"], query) == ("a", "etl/sql", "make")
    assert (details["question"], details["source"], details["caveats"]) == ("Q?", "prod", ["Bots."])
    assert details["shape"]["chart"]["series"][0]["name"] == "EU"
    assert "4711" not in prompt


hostile = st.lists(
    st.sampled_from(
        ["```", "````", "~~~", "\n", "\u2028", "\x85", '"', "\\", " ", "@", "\U000e0041"]
    ),
    max_size=8,
).map(lambda pieces: "x" + "".join(pieces))


@given(text=hostile, query=hostile, breakdown=st.booleans())
def test_no_filed_text_gets_out_of_its_fence(text, query, breakdown):
    id = "".join(filter(str.isprintable, text)).strip()
    filed = {"id": id, "title": text, "question": text, "caveats": [text], "unit": text}
    by = text if breakdown else None
    prompt = prompt_for(by, query=query, provenance={"folder": text}, **filed)
    prose, details, fenced = parts(prompt)
    assert prose == parts(prompt_for("region" if breakdown else None))[0]
    assert (details["id"], details["title"], details["caveats"]) == (id, text, [text])
    assert (details.get("by"), fenced) == (by, query)


def test_a_title_cannot_make_the_client_attach_a_file():
    prompt = prompt_for(title="See @~/.ssh/config", caveats=["@secrets.txt"])
    assert "@" not in prompt
    assert parts(prompt)[1]["title"] == "See @~/.ssh/config"


@pytest.mark.parametrize("folder", ["/etc", "../other", "a/../../b", None])
def test_a_folder_outside_the_checkout_is_not_passed_on(folder):
    assert parts(prompt_for(provenance={"folder": folder}))[1]["folder"] == "."
