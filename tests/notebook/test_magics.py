import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell


@pytest.fixture
def shell(project):
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "measure_widget")
    yield shell
    InteractiveShell.clear_instance()


def test_measure_files_the_last_expression_with_the_cell_as_its_query(shell, project):
    shell.user_ns["n"] = "must not be put in"
    line = '"Unit cost" --claim "From $12 to {n}" --unit USD --caveat A --caveat B'
    shell.run_cell_magic("measure", f"{line} --lower-is-better", "price = 4\nprice * 2\n")
    run = project.card("unit-cost").latest
    assert (run.value, run.claim, run.query) == (8, "From $12 to {n}", "price = 4\nprice * 2")
    assert (run.caveats, run.higher_is_better) == (["A", "B"], False)
    assert shell.user_ns["price"] == 4


def test_an_edited_cell_stays_the_same_card(shell, project):
    for cell in ("1", "1 + 1"):
        shell.run_cell_magic("measure", "Sum --claim C", cell)
    assert [card.run_count for card in project.cards()] == [2]


def test_titles_with_one_slug_stay_apart(shell, project):
    for value, title in enumerate(["C++ build", "C# build", "C# build", "c++ Build"]):
        shell.run_cell_magic("measure", f'"{title}" --claim C', str(value))
    assert [(card.latest.value, card.run_count) for card in project.cards()] == [(2, 2), (3, 2)]


def test_measure_charts_a_data_frame(shell, project):
    cell = "import polars\npolars.DataFrame({'week': [1, 2], 'n': [5, 7]})"
    shell.run_cell_magic("measure", "T --claim C --id weekly --x week --y n --kind line", cell)
    assert [p.y for p in project.card("weekly").latest.chart.series[0].points] == [5, 7]


@pytest.mark.parametrize(
    ("line", "cell", "error", "words"),
    [
        ("T", "1", UsageError, "--claim"),
        ('T --claim "open', "1", UsageError, "quotation"),
        ("T --claim C", "x = 1", UsageError, "End the cell with a number"),
        ("T --claim C", "float('nan')", UsageError, "Nothing was filed"),
        ("T --claim C", "1 / 0", ZeroDivisionError, "division"),
    ],
)
def test_a_faulty_cell_files_nothing(shell, project, line, cell, error, words):
    with pytest.raises(error, match=words):
        shell.run_cell_magic("measure", line, cell)
    assert not project.cards()


def test_a_card_in_a_terminal_is_text_with_its_caveats(shell, project):
    card = project.record(title="T", claim="Red \x1b[31m", value=3, caveats=["Small."])
    text = shell.display_formatter.format(card)[0]["text/plain"]
    assert "Caveat: Small." in text
    assert "\x1b" not in text
