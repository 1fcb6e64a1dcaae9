import csv
import io
import json
import re
from contextlib import suppress
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from iaticloud.api.protocol.parameters import as_typed
from iaticloud.api.query import local_params, relaxed_json, syntax, terms
from iaticloud.api.query.translation import Translator
from iaticloud.errors import Refused
from iaticloud.exports.cells import as_text
from iaticloud.exports.csv import csv_chunks
from iaticloud.exports.xlsx import xlsx_chunks
from solr.fields import Core, Field, Kind, Name

CORE = Core("things", [Field("real", Kind.CODE, aliases=(Name("a.b-c"),)), Field("hidden", Kind.CODE, internal=True)])
PIECES = [
    *" ()[]{}\"'\\/:!+-*?~^$=",
    " AND ",
    " OR ",
    "NOT ",
    " TO ",
    "a.b-c:",
    "hidden",
    "x",
    "1",
    "/*",
    "*/",
    "u007b",
]
queries = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
awkward = st.text(st.sampled_from("ab é😀\"',|\\\r\n\t=+-@<>&_x0123\x01{}!$:"), max_size=12)


@given(queries)
def test_a_query_is_refused_or_written_with_known_fields_alone(text):
    def names(group):
        for clause in group.clauses:
            assert not isinstance(clause.value, syntax.Embedded)
            yield clause.field
            yield from names(clause.value) if isinstance(clause.value, syntax.Group) else ()

    written = "*:*"
    with suppress(Refused):
        written = Translator(CORE).query(text)
    assert set(names(syntax.parse(written))) <= {"", "*", "real"}
    assert "${" not in written and "{!" not in written


@given(awkward.filter(bool))
def test_an_escaped_value_reads_back_as_one_term(text):
    for written in (terms.word(text), terms.phrase(text)):
        [clause] = syntax.parse(f"a:{written}").clauses
        assert syntax.unescaped(clause.value.text) == text


@given(awkward, awkward)
def test_local_parameters_read_back(value, body):
    assert local_params.read(local_params.write({"key": value}, body), str) == local_params.Local({"key": value}, body)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(-(10**9), 10**9) | awkward,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=3),
        max_leaves=8,
    )
)
def test_relaxed_json_reads_strict_json(value):
    assert relaxed_json.loads(json.dumps(value), "it") == value


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_is_written_in_full_and_exactly(number):
    [[cell]] = read_csv([[number]])
    assert re.fullmatch(r"-?\d+(\.\d+)?", cell) and float(cell) == number


def read_csv(rows):
    text = b"".join(csv_chunks(["heading"], rows)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))[1:]


@given(awkward)
def test_csv_text_reads_back_and_is_no_formula(text):
    [[cell]] = read_csv([[text]])
    assert cell in (text, "'" + text)
    assert not re.match(r"\s*([=+@]|-.*[^\d .,|-])", cell, re.DOTALL)


def test_negative_numbers_and_coordinates_stay_as_they_are():
    row = [-1, Decimal("-2.50"), [-1.5, None, 2], "-1.28 36.8", "-2+3", ["=a", "b"]]
    assert read_csv([row]) == [["-1", "-2.50", "-1.5||2", "-1.28 36.8", "'-2+3", "'=a|b"]]


def workbook_of(rows, notes=()):
    return openpyxl.load_workbook(io.BytesIO(b"".join(xlsx_chunks(["heading"], rows, notes))))


@given(st.lists(awkward.filter(bool), min_size=20, max_size=20))
def test_xlsx_text_reads_back_as_text(texts):
    cells = [row[0] for row in workbook_of([[text] for text in texts]).active.iter_rows(min_row=2)]
    assert [(cell.data_type, unescape(cell.value)) for cell in cells] == [("s", text) for text in texts]


def test_xlsx_repeats_a_cell_only_where_its_value_repeats():
    long = "x" * 40_000
    column = ["a", "a", None, "a", [1.5], [1.5, None], [1.5, None], "", " b", long, long, "\0", 0]
    book = workbook_of([[value] for value in column])
    shown = [value and unescape(str(value))[:5] for [value] in book["Data"].iter_rows(min_row=2, values_only=True)]
    assert shown == ["a", "a", None, "a", "1.5", "1.5|", "1.5|", None, " b", "xxxxx", "xxxxx", "\0", 0]
    assert {cell for _, cell, _, _ in book["Long cells"].values} == {"Cell", "A11", "A12"}


def test_text_too_long_for_a_cell_is_kept_on_a_sheet_of_its_own():
    text = "".join(f"{number}😀" for number in range(12_000))
    book = workbook_of([["007"], [text]], [("Method", "Counted")])
    assert book.sheetnames == ["Data", "Notes", "Long cells"]
    assert book["Data"]["A2"].value == "007" and len(book["Data"]["A3"].value.encode("utf-16-le")) <= 2 * 32_767
    assert "".join(part for _, cell, _, part in book["Long cells"].values if cell == "A3") == text
    assert as_text([True, None]) == "true|"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("q=+a +b&facet.range.gap=+1MONTH", [("q", "+a +b"), ("facet.range.gap", "+1MONTH")]),
        ("facet.range.gap=%2B1MONTH&fq=a:NOW+1DAY", [("facet.range.gap", "+1MONTH"), ("fq", "a:NOW+1DAY")]),
        ("q=100% or 100%debt&mm=75%", [("q", "100% or 100%debt"), ("mm", "75%")]),
        ("q=50%25 grants", [("q", "50% grants")]),
        ('q="R&D=x" && a&b&rows=1&', [("q", '"R&D=x" && a&b'), ("rows", "1")]),
        ("water pumps", [("q", "water pumps")]),
        ("https://example.org/api/v2/activity?q=a%3A1+AND+sant%C3%A9", [("q", "a:1 AND santé")]),
        ("sort=hierarchy+desc", [("sort", "hierarchy desc")]),
    ],
)
def test_a_terminal_line_means_what_was_typed(line, expected):
    assert as_typed(line) == expected
