"""Writes XLSX as a stream. The libraries send nothing until the last row is in, and take several times as long."""

import math
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, compress, count, islice
from operator import ne
from typing import IO, Any, NamedTuple

import orjson

from iaticloud.exports.cells import Pipe, as_text, gathered

SHEET_ROWS = 1_048_576
# Past 2 GB a sheet would need ZIP64, which some spreadsheets cannot open.
SHEET_BYTES = 1_500_000_000
CELL_UNITS = 32_767
# Even if each one takes two UTF-16 units, this many characters and a pointer fit in a cell.
PART_CHARACTERS = 16_000
LONG_CELLS = "Long cells"

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
CONTENT_TYPE = f"{_TYPE}.sheet"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_UNFIT = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CONTROLS_AS_ZERO = bytes(byte if byte > 31 or byte in b"\t\n" else 0 for byte in range(256))
# Stands for the row's number in a cell that is written once for many rows. Escaped text cannot hold it.
_LINE = "\0"
_DAY_ZERO = date(1899, 12, 30).toordinal()
# Excel counts a 29 February 1900, so it cannot show earlier days truly.
_FIRST_DAY = date(1900, 3, 1).toordinal()

# The General format would show a number of twelve digits with an exponent.
_WHOLE, _FRACTION, _DAY, _MOMENT, _AMOUNT, _HEADING = range(1, 7)
_NUMBER_FORMATS = (0, 1, 164, 165, 166, 4)
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="3"><numFmt numFmtId="164" formatCode="0.00##########"/>'
    '<numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd"/>'
    '<numFmt numFmtId="166" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss"/></numFmts>'
    '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="7">'
    + "".join(f'<xf numFmtId="{code}" fontId="0" xfId="0" applyNumberFormat="1"/>' for code in _NUMBER_FORMATS)
    + '<xf numFmtId="0" fontId="1" xfId="0" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


class Amount(float):
    """Money for a person to read: a number that is shown with its thousands apart, and two decimals."""


class Table(NamedTuple):
    title: str  # of its sheet: at most 31 letters, digits and blanks
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]  # each has a value for every heading
    widths: Sequence[int] = ()  # of its first columns, in characters; the others go by their headings


def xlsx_chunks(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], notes: Iterable[tuple[str, Any]] = ()
) -> Iterator[bytes]:
    """A workbook of one table."""
    return workbook_chunks([Table("Data", headings, rows)], notes)


def workbook_chunks(tables: Iterable[Table], notes: Iterable[tuple[str, Any]] = ()) -> Iterator[bytes]:
    """A sheet for each table. `notes`, pairs of a label and a text, go on a sheet after them."""
    return gathered(_zipped(tables, notes))


def _zipped(tables: Iterable[Table], notes: Iterable[tuple[str, Any]]) -> Iterator[bytes]:
    pipe = Pipe()
    with tempfile.SpooledTemporaryFile(1 << 20) as overflow:
        with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            book = _Workbook(archive, overflow)
            for table in tables:
                for _ in book.add(table):
                    yield pipe.drain()
            if listed := list(notes):
                list(book.add(Table("Notes", ("Note", "Text"), listed, widths=(60, 120))))
            if overflow.tell():
                overflow.seek(0)
                for _ in book.add(Table(LONG_CELLS, ("Sheet", "Cell", "Part", "Text"), map(orjson.loads, overflow))):
                    yield pipe.drain()
            book.finish()
        yield pipe.drain()


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile, overflow: IO[bytes]) -> None:
        self._archive = archive
        self._overflow = overflow
        self._sheets: list[str] = []

    def add(self, table: Table) -> Iterator[None]:
        """Writes as many sheets as the rows need, and pauses whenever there is something to send."""
        title, headings, rows, widths = table
        remaining = iter(rows)
        letters = [_column_letters(column) for column in range(len(headings))]
        ahead = list(islice(remaining, 1))
        for number in count(1):
            self._sheets.append(title if number == 1 else f"{title} {number}")
            with self._archive.open(f"xl/worksheets/sheet{len(self._sheets)}.xml", "w") as sheet:
                sheet.write(_sheet_start(headings, widths).encode())
                for chunk in gathered(self._rows(chain(ahead, remaining), letters)):
                    sheet.write(chunk)
                    yield
                sheet.write(b"</sheetData></worksheet>")
            if not (ahead := list(islice(remaining, 1))):
                return

    def _rows(self, rows: Iterator[Sequence[Any]], letters: list[str]) -> Iterator[bytes]:
        """Takes no more rows than fit on one sheet."""
        above: Sequence[Any] = [None] * len(letters)
        cells = [b""] * len(letters)
        size = 0
        for line, row in zip(range(2, SHEET_ROWS + 1), rows, strict=False):
            # Most cells repeat the one above, and are not written anew.
            for at in compress(count(), map(ne, row, above)):
                cells[at] = _cell(letters[at], row[at])
            above = row
            if len(joined := b"".join(cells)) > CELL_UNITS:
                joined = b"".join(
                    cell if len(cell) <= CELL_UNITS else _cell(letter, self._fitted(value, f"{letter}{line}"))
                    for letter, value, cell in zip(letters, row, cells, strict=True)
                )
            written = b'<row r="%d">%b</row>' % (line, joined.replace(_LINE.encode(), b"%d" % line))
            yield written
            size += len(written)
            if size > SHEET_BYTES:
                return

    def _fitted(self, value: Any, cell: str) -> Any:
        text = as_text(value)
        if len(text) <= PART_CHARACTERS or len(text.encode("utf-16-le")) <= 2 * CELL_UNITS:
            return value
        for part, start in enumerate(range(0, len(text), PART_CHARACTERS), 1):
            row = [self._sheets[-1], cell, part, text[start : start + PART_CHARACTERS]]
            self._overflow.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        return f"{text[:PART_CHARACTERS]}… [too long for a cell: the sheet {LONG_CELLS} has all of it]"

    def finish(self) -> None:
        numbers = range(1, len(self._sheets) + 1)
        parts = {"workbook": "sheet.main", "styles": "styles"} | {f"worksheets/sheet{n}": "worksheet" for n in numbers}
        types = "".join(
            f'<Override PartName="/xl/{part}.xml" ContentType="{_TYPE}.{kind}+xml"/>' for part, kind in parts.items()
        )
        sheets = "".join(f'<sheet name="{self._sheets[n - 1]}" sheetId="{n}" r:id="rId{n}"/>' for n in numbers)
        files = {
            "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
            "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{sheets}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": _relations(
                [*(("worksheet", f"worksheets/sheet{n}.xml") for n in numbers), ("styles", "styles.xml")]
            ),
            "xl/styles.xml": _STYLES,
        }
        for name, text in files.items():
            self._archive.writestr(name, _DECLARATION + text)


def _relations(targets: list[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _sheet_start(headings: Sequence[str], widths: Sequence[int]) -> str:
    by_heading = [min(max(len(heading) + 2, 22), 50) for heading in headings or [""]]
    columns = "".join(
        f'<col min="{column}" max="{column}" width="{width}" customWidth="1"/>'
        for column, width in enumerate([*widths, *by_heading[len(widths) :]], 1)
    )
    cells = "".join(
        f'<c r="{_column_letters(column)}1" s="{_HEADING}" t="inlineStr"><is><t>{_escaped(heading)}</t></is></c>'
        for column, heading in enumerate(headings)
    )
    return (
        f'{_DECLARATION}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f'<cols>{columns}</cols><sheetData><row r="1">{cells}</row>'
    )


def _cell(letter: str, value: Any) -> bytes:
    if type(value) is list and len(value) == 1 and type(value[0]) is not str:
        [value] = value
    if value is None:
        return b""
    if type(value) is not str:
        if type(value) is not list and (typed := _typed(value)):
            return f'<c r="{letter}{_LINE}" {typed}</v></c>'.encode()
        value = as_text(value)
    if not value:
        return b""
    keep_blanks = ""
    if value[0].isspace() or value[-1].isspace() or "\n" in value:
        keep_blanks = ' xml:space="preserve"'
    return f'<c r="{letter}{_LINE}" t="inlineStr"><is><t{keep_blanks}>{_escaped(value)}</t></is></c>'.encode()


def _typed(value: Any) -> str:
    """The middle of a cell that is not text, or nothing for one that is."""
    kind = type(value)
    if kind is bool:
        return f't="b"><v>{value:d}'
    if (kind is float or kind is int or kind is Decimal) and math.isfinite(value):
        style = _FRACTION if value % 1 else _WHOLE
        return f's="{style}"><v>{value}'
    if kind is Amount:
        return f's="{_AMOUNT}"><v>{value:.2f}'
    if isinstance(value, date) and (day := value.toordinal()) >= _FIRST_DAY:
        seconds = 0
        if isinstance(value, datetime):
            seconds = value.hour * 3600 + value.minute * 60 + value.second
        style = _MOMENT if seconds else _DAY
        return f's="{style}"><v>{day - _DAY_ZERO + seconds / 86400}'
    return ""


def _escaped(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # Many times quicker than the pattern.
    if not ("_x" in text or "\ufffe" in text or "\uffff" in text or 0 in text.encode().translate(_CONTROLS_AS_ZERO)):
        return text
    return _UNFIT.sub(_escaped_character, text)


def _escaped_character(match: re.Match[str]) -> str:
    if match[0] == "\r":
        return "&#13;"
    return f"_x{ord(match[0]):04X}_"


def _column_letters(column: int) -> str:
    last = chr(ord("A") + column % 26)
    if column < 26:
        return last
    return _column_letters(column // 26 - 1) + last
