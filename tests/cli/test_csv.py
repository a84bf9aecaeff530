import io

import pytest

from measure_widget import FilingError
from measure_widget.importers.files.columns import Spelling
from measure_widget.importers.files.delimited import read_table
from measure_widget.project.drawing import Drawing

CLEAN = (["day", "code", "sales"], [("2026-01-13", "007", 1234.5), ("2026-02-01", "NA", None)])


def read(text, drawing=None, **spelling):
    data = text if isinstance(text, bytes) else text.encode()
    columns = read_table(io.BytesIO(data), Spelling(**spelling), drawing or Drawing())
    return [it.name for it in columns], list(zip(*(it.cells for it in columns), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "day,code,sales\n2026-01-13,007,1234.5\n2026-02-01,NA,NA\n",
        "\ufeffday,code,sales\r\n2026-01-13,007,1234.5\r\n\r\n2026-02-01,NA,\r\n,,\r\n",
        "sep=;\nday;code;sales\n13.01.2026;007;1.234,5\n01.02.2026;NA;\n",
        'Sales, Q1\n\nday,code,sales\n1/13/2026,007,"1,234.50"\n2/1/2026,NA,n/a\nSource: till\n',
        "Sales,,,\nday,code,sales,\n13 Jan 2026,007,1234.5,\n1 Feb 2026,NA,,\n",
        "day\tcode\tsales\n2026/01/13\t007\t1 234,5\n2026/02/01\tNA\t\n",
    ],
)
@pytest.mark.filterwarnings("ignore:Text around the table")
def test_files_as_people_save_them_give_the_clean_table(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("n\n1,5\n2,25\n", (["n"], [(1.5,), (2.25,)])),
        (",n\na,1\nb,2\n", (["column 1", "n"], [("a", 1), ("b", 2)])),
        ("shop,2025,2026\na,1,2\n", (["shop", "2025", "2026"], [("a", 1, 2)])),
        ("a,rate,ok\nx,5.2%,TRUE\n", (["a", "rate (%)", "ok"], [("x", 5.2, True)])),
        (
            "id,plan,n\n,free,\nx,paid,3\n",
            (["id", "plan", "n"], [(None, "free", None), ("x", "paid", 3)]),
        ),
        ("python,n\n3.10,1\n3.11,2\n", (["python", "n"], [("3.10", 1), ("3.11", 2)])),
        ("lr,n\n0.5,1\n1e-05,2\n", (["lr", "n"], [(0.5, 1), (1e-5, 2)])),
        ("n,sha\n1,1234e56\n2,9876543\n", (["n", "sha"], [(1, "1234e56"), (2, "9876543")])),
        ("a;n\nx;1.234.567\n", (["a", "n"], [("x", 1234567)])),
        ("ms\n1.50\n2.25\n", (["ms"], [(1.5,), (2.25,)])),
        ("python,n\n3.9,1\n3.10,2\n", (["python", "n"], [("3.9", 1), ("3.10", 2)])),
        ("commit,n\n9e104,1\n204817,2\n", (["commit", "n"], [("9e104", 1), ("204817", 2)])),
        (" a | n\n---+---\n x | 3\n", (["a", "n"], [("x", 3)])),
        ("a,n\n-,-\nx,3\n", (["a", "n"], [("-", None), ("x", 3)])),
        ("a,n\n,NA\nx,3\n", (["a", "n"], [(None, None), ("x", 3)])),
        ("day,n\n2026-01-01,1\nNA,2\n", (["day", "n"], [("2026-01-01", 1), (None, 2)])),
    ],
)
def test_other_shapes(text, table):
    assert read(text) == table


def test_a_total_row_is_left_out_and_that_is_said():
    with pytest.warns(UserWarning, match="Line 4 totals the others"):
        assert read("year,n\n2025,1\n2026,2\nTotal,3\n")[1] == [(2025, 1), (2026, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;n\nx;1.234\n", "Line 2: '1.234' could be 1.234 or 1234. Pass --decimal"),
        ("a,n\n01/02/2026,1\n", "Line 2: '01/02/2026' could be .* Pass --dates"),
        ("a,n\nx,1\nz,2\ny,1,200\n", "Line 4 has 3 cells"),
        ('a,n\nx,1\n"y,2\n', "not valid CSV"),
        ("1,2\n3,4\n", "Line 1 has '1', which looks like data.* --no-header"),
        ("north,12\nsouth,15\n", "Line 1 has '12'"),
        ("2026-01-01,NA\n2026-01-02,15\n", "Line 1 has '2026-01-01'"),
        ("a;b;c\nx;1,234;0,5\n", "could be 1234 or 1.234"),
        ("a\tb\tc\nx\t1,234\t0,5\n", "could be 1234 or 1.234"),
        ("a,b,n\n13/01/2026,01/02/2026,1\n", "Pass --dates"),
        ("a,n\nx,1\n".encode("utf-16-le"), "NUL"),
        ("", "needs a header"),
        ("a,n\na,n\n", "needs a header"),
        ("a,n\nSüd,1\n".encode("cp1252"), "Line 2 is not UTF-8"),
    ],
)
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(text, message):
    with pytest.raises(FilingError, match=message):
        read(text)


def test_an_option_settles_an_ambiguity():
    assert read("a;n\n01/02/2026;1.234\n", decimal=",", dates="dmy")[1] == [("2026-02-01", 1234)]


def test_the_labels_of_bars_and_series_stay_as_written():
    data = "code,region,n\n1e5,NA,1\n204817,1,2\n-,true,3\n"
    rows = read(data, Drawing(x="code", series="region"))[1]
    assert rows == [("1e5", "NA", 1), ("204817", "1", 2), ("-", "true", 3)]


@pytest.mark.filterwarnings("ignore:.*stays text")
def test_the_x_of_a_line_is_a_number_if_it_would_print_as_written():
    assert read("size,n\n100,1\n2025,2\n", Drawing(kind="line"))[1] == [(100, 1), (2025, 2)]
    assert read("n,v\n1,3.10\n2,3.11\n", Drawing(x="v", kind="line"))[1] == [
        (1, "3.10"),
        (2, "3.11"),
    ]


@pytest.mark.parametrize("separator", ",\t|")
@pytest.mark.parametrize("other", ["192.168.100.101", "1.26.100", "10.0.0.1", "1234e56", "007"])
def test_no_column_decides_how_another_is_read(separator, other):
    text = f"host,it,ms\na,{other},1.234\nb,{other},2.345\n".replace(",", separator)
    assert read(text)[1] == [("a", other, 1.234), ("b", other, 2.345)]


def test_an_address_among_semicolons_stays_text():
    assert read("ip;ms\n192.168.100.101;1,5\n")[1] == [("192.168.100.101", 1.5)]


def test_an_option_says_whether_there_is_a_header():
    names = ["column 1", "column 2"]
    assert read("a,12\nb,15\n", header=False) == (names, [("a", 12), ("b", 15)])
    assert read("size,1,2\na,5,6\n", header=True) == (["size", "1", "2"], [("a", 5, 6)])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_decides(encoding):
    assert read("\ufeffa,n\r\nSüd,1\r\n".encode(encoding)) == (["a", "n"], [("Süd", 1)])


def test_lines_that_are_left_out_are_named():
    with pytest.warns(UserWarning, match="left out: line 1, 5"):
        assert read("Sales\na,n\nx,1\ny,2\nz\n")[1] == [("x", 1), ("y", 2)]


def test_no_option_turns_an_address_into_a_number_or_drops_a_row():
    assert read("ip;ms\n192.168.100.101;1,234\n", decimal=",")[1] == [("192.168.100.101", 1.234)]
    assert read("a,\nb,2\nc,3\n", header=False)[1] == [("a", None), ("b", 2), ("c", 3)]
    with pytest.raises(FilingError, match="--no-header"):
        read("a,x,\nb,y,2\nc,z,3\n")


def test_versions_stay_text_wherever_they_can_be_told():
    assert read("v;n\n1.100.100;1\n")[1] == [("1.100.100", 1)]
    assert read("release,n\n2024.1.1,3\n", Drawing(x="release"))[1] == [("2024.1.1", 3)]
    assert read("name,python,n\na,3.10,1\n")[1] == [("a", "3.10", 1)]


def test_an_x_that_stays_text_is_named_with_the_way_to_a_number_axis():
    with pytest.warns(UserWarning, match="--x-type number"):
        read("ms,n\n1.50,1\n", Drawing(kind="point"))
    assert read("ms,n\n1.50,1\n", Drawing(kind="point", x_type="number"))[1] == [(1.5, 1)]
