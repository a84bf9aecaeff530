"""The docs' examples run, and every command, tool and check is documented."""

import os
import re
import subprocess
import sys
import textwrap

import click
import pytest

from mcp_agent import connect
from measure_widget.cli import main
from measure_widget.demo.build import build_demo
from measure_widget.model.filing import Filing
from support import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"(<!-- not run: .+ -->\n)? *```(sh|python)\n((?s:.*?))^ *```", re.MULTILINE)


def examples(page):
    found = EXAMPLE.findall(page.read_text())
    return [(kind, textwrap.dedent(code)) for skipped, kind, code in found if not skipped]


@pytest.fixture
def demo(tmp_path, monkeypatch):
    os.environ["MEASURE_WIDGET_STORE"] = str(tmp_path / "demo.sqlite")
    project = build_demo(tmp_path / "demo-shop", tmp_path / "demo.sqlite")
    monkeypatch.chdir(project.checkout.top)
    return project


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_examples_run(page, demo):
    earlier = "import measure_widget as mw\n"
    for kind, code in examples(page):
        earlier += code * (kind == "python")
        runner = ["bash", "-eo", "pipefail", "-c", code]
        if kind == "python":  # IPython, for the magics.
            runner = [sys.executable, "-m", "IPython", "-c", earlier]
        done = subprocess.run(runner, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, f"{code}\n{done.stdout}{done.stderr}"


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("notebooks/*.ipynb")), ids=lambda p: p.name)
def test_notebooks_run(path, demo):
    import nbclient
    import nbformat

    notebook = nbclient.execute(nbformat.read(path, 4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "Checkout latency" in "".join(
        out.get("data", {}).get("text/html", "") for out in outputs
    )


def test_the_demo_shows_every_check_and_a_shift(demo):
    cards = demo.cards()
    documented = set(
        re.findall(r"^\| `(\w+_\w+|simpson)`", (CHECKOUT / "docs/checks.md").read_text(), re.M)
    )
    assert {check.code for card in cards for check in card.latest.checks} == documented
    [shift] = demo.card("checkout-latency").shifts
    subject = subprocess.check_output(["git", "log", "-1", "--format=%s", shift.commit], text=True)
    assert subject == "Upgrade the serialiser\n"
    assert demo.card("checkout-latency").latest.checks == []


def test_every_command_is_documented():
    page = (CHECKOUT / "docs" / "commands.md").read_text()
    context = click.Context(main)
    for name in main.list_commands(context):
        for word in (name, *getattr(main.get_command(context, name), "commands", ())):
            assert f"`{word}`" in page


def test_every_tool_is_documented(repo):
    page = (CHECKOUT / "docs" / "agents.md").read_text()
    with connect() as agent:
        names = {tool.name for tool in agent.tools()}
    assert names
    assert [name for name in names if f"| `{name}` |" not in page] == []


def test_every_field_is_documented():
    page = (CHECKOUT / "docs" / "filing.md").read_text()
    assert [name for name in Filing.model_fields if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
