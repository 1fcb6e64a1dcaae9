"""Where rates come from. Figures measured differently are different sources, which only a correction mixes."""

import re
from typing import NamedTuple

CURRENCY_CODE = re.compile(r"[A-Z]{3}\Z")


class Source(NamedTuple):
    name: str
    label: str
    base: str  # a rate is so many of this currency per unit
    is_imf_average: bool


AVERAGE = Source("imf-average", "IMF, mean of daily rates", "XDR", True)
SDMX = Source("imf-sdmx", "IMF, period average", "XDR", True)
AVERAGE_USD = Source("imf-average-usd", "IMF, average against the dollar", "USD", True)
MONTH_END = Source("imf-month-end", "IMF, month end", "USD", False)
MONTH_END_SDR = Source("imf-month-end-sdr", "IMF, month end against the SDR", "XDR", False)
ECB = Source("ecb", "European Central Bank, mean of daily rates", "EUR", False)

STORED = (AVERAGE, SDMX, AVERAGE_USD, MONTH_END, MONTH_END_SDR)
# In order of preference.
SOURCES = {source.name: source for source in (*STORED, ECB)}
