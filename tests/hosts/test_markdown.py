"""Markdown, read back with GitHub's own parser."""

import re
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest
from cmarkgfm import Options, github_flavored_markdown_to_html
from hypothesis import given, settings
from hypothesis import strategies as st

from measure_widget.hosts.export.gfm import details, escape, fenced, table
from support import cli

# GitHub looks for these after parsing, everywhere but in code.
LINKED_LATER = re.compile(r"@\w|\$|#\d|GH-\d|:tada:|://|www\.")
PIECES = [
    *("@octocat", "a@b.test", "#12", "GH-3", ":tada:", "https://a.test/x", "www.a.test", "$", "$$"),
    *("<b>", "</td>", "<!--", "&amp;", "[x](y)", "![", "[^1]", "[!NOTE]", "[ ]", "```", "~~", "**"),
    *"\\|`*_#-+=>.)1aé \n",
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def render(markdown):
    html = github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE)
    html = html.replace("<br>", "\n").replace("<details open>", "<details>")
    return ElementTree.fromstring(f"<root>{html}</root>")


def assert_literal(element, text):
    assert {inner.tag for inner in element.iter()} <= {element.tag, "code"}
    assert "".join(element.itertext()).split() == text.split()
    outside_code = " ".join(filter(None, [element.text, *(code.tail for code in element)]))
    assert not LINKED_LATER.search(outside_code)


@settings(max_examples=600)
@given(texts)
def test_text_stays_literal_wherever_it_stands(text):
    line = escape(text)
    assert_literal(render(line).find("p"), text)
    assert_literal(render(f"### {line}").find("h3"), text)
    assert_literal(render(f"> - {line}").find("blockquote/ul/li"), text)
    assert_literal(render(f"**{line}** x").find("p/strong"), text)
    assert_literal(render(details(text, "body")).find("details/summary"), text)
    cells = render(table([text, "n"], [[text, 1]]))
    assert_literal(cells.find(".//th"), text)
    assert_literal(cells.find(".//td"), text)
    assert [cell.text for cell in cells.findall(".//td")][1:] == ["1"]
    assert render(fenced(text)).find("pre/code").text == text + "\n"


@pytest.mark.parametrize("text", ["A build takes 1.5 s (-3%) at 10:30:00.", "p95_ms @ main"])
def test_ordinary_text_is_left_alone(text):
    assert escape(text) == text


def test_a_card_has_its_claim_data_caveats_and_query(project):
    points = [{"x": f"day {n}", "y": n} for n in range(60)]
    project.record(
        title="Sales for @octocat",
        claim="Cost fell from $12 to $8.\x1b[2J",
        chart={"series": [{"name": "sold", "points": points}]},
        caveats=["<img src=x> Few rows."],
        query="select '```'\n</details>",
    )
    page = render(cli("export", "-o", "-", "--format=md").stdout)
    assert_literal(page.find("h3"), "Sales for @octocat")
    assert "Cost fell from $12 to $8.\ufffd[2J" in "".join(page.itertext())
    assert len(page.findall("table/tbody/tr")) == 50
    assert "And 10 more rows" in "".join(page.itertext())
    assert_literal(page.find("blockquote/ul/li"), "<img src=x> Few rows.")
    assert page.find("details/pre/code").text == "select '```'\n</details>\n"


def test_a_long_timeline_keeps_its_unit_and_newest_rows_and_a_trend_has_a_table(project):
    days = [{"x": date(2026, 1, 1) + timedelta(n), "y": n} for n in range(90)]
    project.record(title="Daily", claim="C.", unit="kEUR", chart={"series": [{"points": days}]})
    for value in (41, 42):
        project.record(title="Size", claim="C.", value=value, unit="MB")
    text = cli("export", "-o-", "--format=md").stdout
    assert all(
        it in text for it in ("(kEUR)", "2026-03-31", "40 earlier rows", "Value (MB)", "| 41 |")
    )
    assert "2026-01-01" not in text
