import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from measure_widget.analysis.shell import commands, pipelines, split


def programs(text):
    return [[command.program for command in pipeline] for pipeline in pipelines(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a | b && c; d &\ne", [["a", "b"], ["c"], ["d"], ["e"]]),
        ("a |\n  b # | c", [["a", "b"]]),
        ("echo 'a | b' \"c; d\" e\\;f g#h", [["echo"]]),
        ("A=1 sudo -u pg timeout 5s /usr/bin/psql -c x", [["psql"]]),
        ("command -v psql", [["command"]]),
        ("x=$(ls | wc -l)", [["ls", "wc"]]),
        ("bash -lc 'ls | head'", [["ls", "head"], ["bash"]]),
        ("bash -n -c 'ls'", [["bash"]]),
        ("for f in a b; do wc $f; done | sort", [["wc"], ["sort"]]),
        ("diff <(a) `b` $((1 + (2 * 3)))", [["a"], ["b"], ["diff"]]),
        ("python3 - <<'EOF' 2>&1 | tail\nrm x\nEOF\nls", [["python3", "tail"], ["ls"]]),
        ("echo 'left open", []),
    ],
)
def test_commands_are_grouped_into_pipelines(text, expected):
    assert programs(text) == expected


def test_each_here_document_goes_to_its_own_command():
    found = commands("a <<A; b <<-'B'; c <<< 'x y'\n1 \\$\nA\n\t2 \\$\n\tB\n")
    assert [command.stdin for command in found] == ["1 $\n", "2 \\$\n", "x y"]


def test_quotes_are_removed_and_variables_are_left():
    (command,) = split(r"""psql 2>/dev/null -c "a \"b\" \d $X" $'c\n' 'it'\''s' """)
    assert command.args == ["-c", 'a "b" \\d $X', "c\n", "it's"]
    assert command.redirects == [("2>", "/dev/null")]


def test_a_here_document_in_cat_is_a_way_of_quoting():
    (command,) = split("psql -c \"$(cat <<'EOF'\nselect ')'\nEOF\n)\"")
    assert command.args == ["-c", "select ')'"]


@given(st.lists(st.text(), max_size=5))
def test_quoted_arguments_come_back_unchanged(args):
    assert split(shlex.join(["program", *args]))[0].args == args


@given(st.text(alphabet="ab \n'\"`$(){}<>|&;#\\-="))
def test_any_text_can_be_split(text):
    assert all(command.program for command in commands(text))


@pytest.mark.parametrize("piece", ["$(", '"$(', "(", "a | ", "${", "$((", "cat <<E ", "A=1 "])
def test_long_and_deeply_nested_text_is_read_or_given_up(piece):
    assert len(commands(piece * 16_000)) <= 16_000
