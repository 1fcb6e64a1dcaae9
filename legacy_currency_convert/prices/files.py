"""Reads the deflator from a file, whose form is told by its content."""

import io
from collections import Counter
from collections.abc import Iterator

from iaticloud.errors import Refused
from legacy_currency_convert.prices import world_bank_reply
from legacy_currency_convert.prices.figures import (
    CHANGES,
    INDEX,
    Figure,
    deflator_from,
    is_united_states,
    require_deflator,
)
from legacy_currency_convert.prices.series import Deflator
from legacy_currency_convert.reading import cells

_COUNTRY_COLUMNS = ("country", "alpha3", "country_code", "country_name")

Row = dict[str, str]


def read(content: bytes) -> Deflator:
    """The GDP deflator of the United States in a table, or in a saved reply of the World Bank."""
    text = cells.text_of(content)
    if not text.strip():
        raise Refused("It is empty.")
    if text.lstrip().startswith(("[", "{")):
        return _from_reply(text)
    header, body = _table(text)
    rows = list(_rows_of_united_states(header, body))
    if "year" in header:
        return deflator_from(_year_in_each_row(rows, _value_column(header)))
    _refuse_repeated_years(header)
    return deflator_from(_year_in_each_column(rows))


def _from_reply(text: str) -> Deflator:
    page = world_bank_reply.read(text)
    if page.pages > 1:
        raise Refused(f"It is one of {page.pages} pages. Ask the World Bank for the country US, with per_page=1000.")
    return deflator_from(page.figures)


def _table(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headings and the numbered rows below them, past any title."""
    # Not `splitlines`, which also breaks at a form feed, and so would number the lines otherwise than `cells.rows`.
    lines = io.StringIO(text, newline=None).readlines()
    for position, line in enumerate(lines[: cells.LINES_BEFORE_HEADER], 1):
        for delimiter in cells.DELIMITERS:
            names = cells.headings(line.rstrip("\n").split(delimiter))
            if len(names) > 1 and names & {"year", "indicator_code"}:
                (_, header), *body = [row for row in cells.rows(text, delimiter) if row[0] >= position]
                return [cells.heading(cell) for cell in header], body
    raise Refused(
        "It is not a known form. Expected a CSV file with year and either index or percent, "
        "or the World Bank's CSV file or JSON reply for the GDP deflator. Nothing may stand before a reply's first [."
    )


def _value_column(header: list[str]) -> str:
    named = [name for name in header if name == "percent" or name.startswith("index")]
    if len(named) != 1 or header.count("year") != 1:
        raise Refused("The header needs year and either index or percent, each once.")
    return named[0]


def _refuse_repeated_years(header: list[str]) -> None:
    for name, count in Counter(header).items():
        if name.isdigit() and count > 1:
            raise Refused(f"It has {count} columns for {name[:40]}. Keep one of them.")


def _rows_of_united_states(header: list[str], body: list[tuple[int, list[str]]]) -> Iterator[tuple[int, Row]]:
    """A table that names no country is taken to be about the United States."""
    width = max(position for position, name in enumerate(header, 1) if name)
    for line, values in body:
        row = dict.fromkeys(header, "") | dict(zip(header, values, strict=False))
        countries = [row[name] for name in _COUNTRY_COLUMNS if name in row]
        if countries and not any(map(is_united_states, countries)):
            continue
        if "".join(values[width:]).strip():
            raise Refused(f"Line {line} has {len(values)} cells, and the header has {width}.")
        if "indicator_code" in row:
            require_deflator(row["indicator_code"])
        yield line, row


def _year_in_each_row(rows: list[tuple[int, Row]], column: str) -> Iterator[Figure]:
    indicator = CHANGES if column == "percent" else INDEX
    values = [row[column].strip().removesuffix("%") for _, row in rows]
    number = cells.number_reader(values)
    for (line, row), value in zip(rows, values, strict=True):
        try:
            yield Figure(cells.year(row["year"]), number(value), indicator)
        except Refused as error:
            raise Refused(f"Line {line}: {error}") from None


def _year_in_each_column(rows: list[tuple[int, Row]]) -> Iterator[Figure]:
    """The World Bank's own download."""
    for _, row in rows:
        values = {cells.year(name): value for name, value in row.items() if name.isdigit()}
        number = cells.number_reader(values.values())
        for year, value in values.items():
            yield Figure(year, number(value), require_deflator(row["indicator_code"]))
