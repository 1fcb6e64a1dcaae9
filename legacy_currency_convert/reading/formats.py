"""Tells the forms apart by their content."""

from iaticloud.errors import Refused
from iaticloud.text import decode
from legacy_currency_convert.reading import cells, monthly
from legacy_currency_convert.reading.rows import Reading


def read(content: bytes) -> Reading:
    body = list(cells.rows(decode(content), ","))
    if not body:
        raise Refused("It is empty.")
    return monthly.read_csv([cells.heading(cell) for cell in body[0][1]], body[1:])
