"""Tells the forms apart by their content, whatever a file is called."""

import re
from itertools import islice

from lxml import etree

from iaticloud.errors import Refused
from legacy_currency_convert.reading import cells, daily, monthly, sdmx
from legacy_currency_convert.reading.rows import Reading


def read(content: bytes, downloaded: bool = False) -> Reading:
    """Read the rates of a file or reply in any known form. `downloaded` says that the IMF has just sent it."""
    text = cells.text_of(content)
    start = text.lstrip()
    if not start:
        return Reading()
    if start[0] in "[{":
        return _read_json(start)
    if start[0] == "<":
        return _read_xml(start)
    return _read_table(text, downloaded)


def _read_json(text: str) -> Reading:
    value = cells.json_of(text)
    if isinstance(value, list):
        return monthly.read_dump(value)
    return sdmx.read_json(value)


def _read_xml(text: str) -> Reading:
    if re.match(r"<(!doctype\s+)?html", text, re.I):
        raise Refused("It is a web page, not a table of rates.")
    try:
        root = etree.fromstring(text.encode(), etree.XMLParser(encoding="utf-8", resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise Refused(f"Its XML is broken or cut off: {error.msg}.") from None
    if root.getroottree().docinfo.doctype and next(root.iter(etree.Entity), None) is not None:
        raise Refused("Its XML declares entities, which the IMF's does not.")
    if root.tag == "EXCHANGE_RATE_REPORT":
        return daily.read_report(root)
    return sdmx.read_xml(root)


def _read_table(text: str, downloaded: bool) -> Reading:
    lines = [line for line in text[:100_000].splitlines() if line.strip()][: cells.LINES_BEFORE_HEADER]
    has_direction = False
    for line in lines:
        has_direction = has_direction or daily.direction_in(line) is not None
        for delimiter in cells.DELIMITERS:
            header = cells.headings(line.split(delimiter))
            if "obs_value" in header or ("currency" in header and header & {"month", *monthly.FORMS}):
                return _read_csv(text, delimiter)
            if {"rate", "country_code"} <= header:
                raise Refused(
                    "This form does not say whether its rates are per dollar or per SDR, averages or month ends. "
                    "Give it the columns month, currency and either sdr_per_unit or units_per_usd."
                )
            if has_direction and delimiter in line and cells.headings(line.split(delimiter)[:1]) == {"currency"}:
                return daily.read_page(list(cells.rows(text, delimiter)), downloaded)
    raise Refused(
        "It is not a known form. Expected a CSV file with month, currency and either sdr_per_unit or units_per_usd, "
        "a JSON dump, an SDMX reply, or one of the IMF's TSV pages or XML reports with its title."
    )


def _read_csv(text: str, delimiter: str) -> Reading:
    rows = cells.rows(text, delimiter)
    for _, row in islice(rows, cells.LINES_BEFORE_HEADER):
        header = [cells.heading(cell) for cell in row]
        if "obs_value" in header:
            return sdmx.read_csv(header, list(rows))
        if "currency" in header:
            return monthly.read_csv(header, list(rows))
    raise Refused("Its header is wrongly quoted.")
