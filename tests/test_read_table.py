"""A file as people save it gives the same table as a clean one, or a message that settles it."""

import csv
import io
import unicodedata
import warnings
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from rulelit import DataWarning, TableError, read_table
from rulelit.io import _cells

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = """city,age,income,joined,active
São Paulo,34,52340.5,2021-03-14,true
Köln,,-1200.75,2019-11-02,false
Köln,51,0.25,2020-01-25,true
"""
TABLE = pd.DataFrame(
    {
        "city": pd.Categorical(["São Paulo", "Köln", "Köln"]),
        "age": [34, np.nan, 51],
        "income": [52340.5, -1200.75, 0.25],
        "joined": pd.to_datetime(["2021-03-14", "2019-11-02", "2020-01-25"]).as_unit("us"),
        "active": [True, False, True],
    }
)
GERMAN = """city;age;income;joined;active
São Paulo;34;52.340,50 €;14.03.2021;TRUE
Köln;-;-1.200,75 €;02.11.2019;FALSE
Köln;51;0,25 €;25.01.2020;TRUE
"""
AMERICAN = """"city","age","income","joined","active"
"São Paulo",34,"$52,340.50",3/14/2021,True
"Köln",N/A,"($1,200.75)",11/2/2019,False
"Köln",51,$0.25,1/25/2020,True
"""


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(data), **options)


def workbook(merge=None, **sheets):
    book, file = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file)
    return file.getvalue()


ROWS = [list(TABLE), *TABLE.astype(object).where(TABLE.notna(), None).values.tolist()]
SAVED = {
    "clean": CLEAN,
    "german": GERMAN,
    "american": AMERICAN,
    **{name: CLEAN.replace(",", mark) for name, mark in dict(tab="\t", bar="|").items()},
    **{name: CLEAN.replace("\n", end) for name, end in dict(crlf="\r\n", cr="\r").items()},
    **{e: CLEAN.encode(e) for e in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]},
    **{f"missing {m}": CLEAN.replace(",,", f",{m},") for m in ["?", "NA", "null", "#N/A", "."]},
    "separator hint": "sep=;\n" + GERMAN,
    "title": "Customers in May\n\n" + CLEAN,
    "padded title": "Customers in May,,,,\n,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": AMERICAN.replace('",', '" , '),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "no-break space": CLEAN.replace(" ", "\xa0"),
    "full-width digits": CLEAN.replace("52340.5,2021-03", "５２３４０．５,２０２１－０３"),
    "trailing minus": CLEAN.replace("-1200.75", "1200.75-"),
    "workbook": workbook(data=ROWS),
    "workbook with a margin": workbook(data=[["May"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_gives_the_clean_table(name):
    assert_frame_equal(read(SAVED[name]), TABLE)


def test_a_path_or_an_open_file(tmp_path):
    path = tmp_path / "größe.txt"
    path.write_text(CLEAN, encoding="utf-8")
    with path.open(encoding="utf-8") as text, path.open("rb") as binary:
        for source in (path, str(path), text, binary):
            assert_frame_equal(read_table(source), TABLE)
        assert not text.closed


@pytest.mark.parametrize(
    "content, words, options, first_row",
    [
        ("a;b\n1,234;x\n", "line 2.*decimal=", {"decimal": ","}, [1.234, "x"]),
        ("a;b\n1.234;x\n", "line 2.*decimal=", {"decimal": ","}, [1234, "x"]),
        ("a;b\n1.5;2,5\n", "decimal point.*decimal comma", {"nominal": ["a"]}, ["1.5", 2.5]),
        (
            "a,b\n01/02/2024,x\n",
            "line 2.*day_first=",
            {"day_first": True},
            [pd.Timestamp("2024-02-01"), "x"],
        ),
        ("a,b;c\nx,y;z\n", "separator=", {"separator": ";"}, ["x,y", "z"]),
        ("a b\n1 2\n", "separator=' '", {"separator": " "}, [1, 2]),
        ("1,2\n3,4\n", "Line 1 looks like data", {"header": None}, [1, 2]),
        ("a,b\nkg,m\n1,2\n", r"skip_lines=\[2\]", {"skip_lines": [2]}, [1, 2]),
        ("a,b\n-,-\n1,2\n", r"skip_lines=\[2\]", {"skip_lines": [2]}, [1, 2]),
        ("a,b\nx,1\nTotal,1\n", r"skip_lines=\[3\]", {"skip_lines": [3]}, ["x", 1]),
        ("a,b,c\n1,2,3\n4,5\n", "Line 3.*pad_short_rows", {"pad_short_rows": True}, [1, 2, 3]),
        ("a,b\n1,2\n3,4\n5,6,7\n", "Line 4 has 3 cells", {"skip_lines": [4]}, [1, 2]),
        ('a,b\n1,2\n"3,4\n', "Line 3.*quote", {"skip_lines": [3]}, [1, 2]),
        ("a,a\n1,2\n", "line 1.*names=", {"names": ["a", "b"]}, [1, 2]),
        ("a,b\nМосква,1\n".encode("cp1251"), "encoding=", {"encoding": "cp1251"}, ["Москва", 1]),
        (
            workbook(u=[["a", "b"], [1, 2]], v=[["a", "b"], [3, 4]]),
            "sheet=",
            {"sheet": "v"},
            [3, 4],
        ),
    ],
    ids=lambda value: "workbook" if isinstance(value, bytes) and value[:2] == b"PK" else None,
)
def test_an_ambiguous_file_names_the_argument_that_settles_it(content, words, options, first_row):
    with pytest.raises(TableError, match=words):
        read(content)
    assert read(content, **options).iloc[0].tolist() == first_row


@pytest.mark.parametrize(
    "content, words",
    [
        (CLEAN + "\nSource: our survey\n", "notes from line 6"),
        (CLEAN.replace("Köln,51", "city,age,income,joined,active\nKöln,51"), "Line 4 repeats"),
        (workbook(notes=[["Read me"]], data=ROWS), "sheet='data'"),
    ],
    ids=["notes", "repeated header", "sheet of notes"],
)
def test_what_is_left_out_is_announced(content, words):
    with pytest.warns(DataWarning, match=words):
        assert_frame_equal(read(content), TABLE)


@pytest.mark.parametrize("word", ["None", "NA"])
def test_a_category_that_looks_like_a_missing_mark_can_be_kept(word):
    text = f"a,b\n{word},1\nsome,?\n"
    with pytest.warns(DataWarning, match="keep="):
        assert read(text).a.isna().tolist() == [True, False]
    for keep in ([word], {"a": [word]}):
        table = read(text, keep=keep)
        assert table.a.tolist() == [word, "some"] and table.b.isna().tolist() == [False, True]


@pytest.mark.parametrize("form", ["14.03.{}", "3/14/{}", "14-Mar-{}", "Mar 14, {} 00:00"])
def test_a_two_digit_year_lies_in_1969_to_2068(form):
    table = read(f"a;b\n{form.format(69)};1\n{form.format(68)};2\n")
    assert table.a.tolist() == [pd.Timestamp("1969-03-14"), pd.Timestamp("2068-03-14")]


def test_own_missing_marks():
    table = read("a,b\n-99,-99\n1,2\n", missing={"a": [-99]})
    assert table.a.isna().tolist() == [True, False] and table.b.tolist() == [-99, 2]


@pytest.mark.parametrize("cells", [["007", "012"], ["12345678901234567890", "1"], ["+", "-"]])
def test_codes_stay_text(cells):
    assert read("a,b\n" + "".join(f"{cell},1\n" for cell in cells)).a.tolist() == cells


def test_a_stray_word_among_numbers_is_cited():
    with pytest.warns(DataWarning, match="'about 5' on line 6, column 'a'"):
        read("a,b\n1,x\n2,x\n3,x\n4,x\nabout 5,x\n")


def test_merged_cells_reach_down():
    merged = workbook(merge="A2:A3", data=[["a", "b"], ["x", 1], [None, 2]])
    assert read(merged).a.tolist() == ["x", "x"]


ARFF = """% a comment
@RELATION zoo
@attribute 'has fur' {'no', 'yes'}
@attribute legs integer [0,9]
@attribute born date "dd.MM.yyyy"
@attribute kind {a, b, 'c d'}
@data
'yes', 4, 31.01.2024, 'c d' % another
{0 yes, 3 b}
?, ?, ?, a
"""


def test_arff_with_ranges_quotes_and_sparse_rows():
    table = read(ARFF)
    assert table.iloc[0].tolist() == ["yes", 4, pd.Timestamp("2024-01-31"), "c d"]
    assert table.drop(columns="born").iloc[1].tolist() == ["yes", 0, "b"]
    assert table.iloc[2].isna().tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    "content, words",
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("<html><table>", "HTML"),
        (b"\x1f\x8b\x08", "compressed"),
        (b"\xd0\xcf\x11\xe0", "xls"),
        ("a,b\n1,2\0\n", "Line 2 holds a zero byte"),
        (workbook(data=ROWS)[:500], "damaged"),
        (workbook(data=[["a", "b"], [1, "=A2+1"]]), "B2 holds a formula"),
        (ARFF + "maybe, 1, ?, a\n", "'maybe' on line 11"),
        (ARFF + "no, 1\n", "Line 11 does not fit"),
        (ARFF.split("@data")[0], "before its @data"),
    ],
    ids=range(11),
)
def test_what_is_no_table_is_refused(content, words):
    with pytest.raises(TableError, match=words):
        read(content)


@pytest.mark.parametrize(
    "options, words",
    [({"sheet": 0}, "does not apply"), ({"nominal": ["aeg"]}, "'aeg'"), ({"header": 0}, "header")],
)
def test_a_bad_argument_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        read(CLEAN, **options)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_COLUMNS", "MAX_CELLS"])
@pytest.mark.parametrize("content", [CLEAN, ARFF, SAVED["workbook"]], ids=["csv", "arff", "xlsx"])
def test_each_limit_holds_for_each_format(monkeypatch, limit, content):
    monkeypatch.setattr(_cells, limit, 3)
    with pytest.raises(TableError, match="more than 3 .*limit"):
        read(content)


def test_an_oversized_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(_cells.MAX_FILE_BYTES + 1)  # sparse, so it takes no space
    with pytest.raises(TableError, match="1,000,000,000 bytes"):
        read_table(tmp_path / "huge.csv")


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(_cells, "MAX_UNPACKED_BYTES", 100_000)
    file = io.BytesIO(SAVED["workbook"])
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 100_000)
    with pytest.raises(TableError, match="when unpacked"):
        read(file.getvalue())


words = st.text("ab ,;\t|\"'\nß", max_size=5).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(words, st.floats(-1e15, 1e15), st.integers(-999, 999)), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_the_csv_module_writes_is_read_back_or_refused(rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("word", "real", "whole"), *rows])
    data = text.getvalue().encode(encoding)
    expected = [list(row) for row in rows]
    assert (
        read(data, separator=separator, decimal=".", encoding=encoding).values.tolist() == expected
    )
    with suppress(TableError):
        assert read(data).values.tolist() == expected


@settings(max_examples=400)
@given(
    st.sampled_from([CLEAN, GERMAN, AMERICAN, ARFF]),
    st.integers(0, 230),
    st.integers(0, 9),
    st.text("0123,;.-/\"'{}%?\n e\\", max_size=4).map(str.encode) | st.binary(max_size=3),
)
def test_a_garbled_file_is_read_or_refused(text, start, length, noise):
    data = text.encode()
    with suppress(TableError), warnings.catch_warnings(action="ignore", category=DataWarning):
        assert read(data[:start] + noise + data[start + length :]).columns.is_unique
