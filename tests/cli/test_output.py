import pytest

from measure_widget.cli.output import print_table


@pytest.mark.parametrize(
    ("text", "columns"), [("abc", 3), ("−5 µs", 5), ("日本語", 6), ("e\u0301", 1), ("🚀", 2)]
)
def test_a_table_is_aligned_by_terminal_columns(capsys, text, columns):
    print_table(["measured", "n"], [[text, 1]])
    assert capsys.readouterr().out.splitlines()[1] == f"{text}{' ' * (8 - columns)}  1"
