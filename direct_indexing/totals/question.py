"""What a client asks of the totals, checked, and as filters on the flow core."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from django.conf import settings

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.money.splitting import BUDGET
from direct_indexing.standard.codes import CLOSED_LISTS
from iaticloud import registry
from iaticloud.api.fetching import ask
from iaticloud.errors import Refused
from iaticloud.flags import flag
from solr.client import quoted

# From the fewest distinct values to the most, which is the cheapest order in which to nest them.
DIMENSIONS = (
    "humanitarian",
    "type",
    "reporting_org_type",
    "aid_type",
    "finance_type",
    "year",
    "sector_group",
    "quarter",
    "country",
    "sector",
    "reporting_org",
    "provider_org",
    "receiver_org",
)
OPTIONS = ("group_by", "q", "currency", "net", "secondary", "excluded", "duplicates", "sector_vocabulary")
# These shape the reply, not the question. `_` is what browser libraries add to defeat caches.
PRESENTATION = ("wt", "format", "indent", "_")
SPENDING = ("3", "4")
MOST_FILTER_VALUES = 500


@dataclass(frozen=True)
class Question:
    filters: dict[str, tuple[str, ...]] = field(default_factory=lambda: {"type": SPENDING})
    group_by: tuple[str, ...] = ()
    q: str = ""
    currency: str = "USD"
    net: bool = False
    secondary: bool = False
    excluded: bool = False
    duplicates: bool = False
    sector_vocabulary: str = DAC

    @property
    def value_field(self) -> str:
        return f"value_{self.currency.lower()}"

    def solr_filters(self, without: Iterable[str] = ()) -> Iterator[str]:
        for dimension, values in self.filters.items():
            if dimension not in without:
                yield " OR ".join(_clause(dimension, value) for value in values)


def parse(parameters: Iterable[tuple[str, str]]) -> Question:
    """An unknown parameter is refused: a misspelt filter must not give a larger total without a word."""
    given: dict[str, list[str]] = {}
    for name, value in parameters:
        if name not in (*DIMENSIONS, *OPTIONS, *PRESENTATION):
            raise Refused(f"Totals have no parameter {name}.{_suggestion(name, (*DIMENSIONS, *OPTIONS))}")
        if value.strip():
            given.setdefault(name, []).append(value.strip())
    for name in set(OPTIONS[1:]) & given.keys():
        if len(set(given[name])) > 1:
            raise Refused(f"{name} is given twice, with different values.")
    single = {name: values[0] for name, values in given.items()}
    group_by = tuple(dict.fromkeys(name.lower() for name in _split(given.get("group_by", ()))))
    for name in set(group_by) - set(DIMENSIONS):
        raise Refused(f"Totals cannot be grouped by {name}.{_suggestion(name, DIMENSIONS)}")
    if (currency := single.get("currency", "USD").upper()) not in settings.IATI_CURRENCIES:
        raise Refused(f"Values are converted into {', '.join(settings.IATI_CURRENCIES)}, not {currency}.")
    if single.get("duplicates", "all") != "all":
        raise Refused("duplicates can only be all.")
    filters = {name: _values(name, given[name]) for name in DIMENSIONS if name in given}
    return Question(
        filters={"type": SPENDING} | filters,
        group_by=group_by,
        q=single.get("q", ""),
        currency=currency,
        net=flag(single.get("net", False)),
        secondary=flag(single.get("secondary", False)),
        excluded=flag(single.get("excluded", False)),
        duplicates="duplicates" in single,
        sector_vocabulary=single.get("sector_vocabulary", DAC),
    )


def parse_typed(parameters: Iterable[tuple[str, str]]) -> Question:
    """For filters that were typed rather than chosen from a list: a name in place of a code must not give 0."""
    question = parse(parameters)
    _require_codes(question.filters, "country", "[A-Za-z]{2}|[0-9]{2,4}", "KE or 298")
    if question.sector_vocabulary == DAC:
        _require_codes(question.filters, "sector", "[0-9]{5}", "12220, and sector_group their first three digits")
    return question


def _suggestion(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name, known, 1)
    return f" Did you mean {nearest[0]}?" if nearest else f" Choose from {', '.join(known)}."


def _split(texts: Iterable[str]) -> list[str]:
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def _values(dimension: str, texts: list[str]) -> tuple[str, ...]:
    if dimension.endswith("_org") and len(texts) <= MOST_FILTER_VALUES:
        values = [value for text in texts for value in _organisations(dimension, text)]
    else:
        values = _split(texts)
    if not 0 < len(values) <= MOST_FILTER_VALUES:
        raise Refused(f"{dimension} takes from 1 to {MOST_FILTER_VALUES} values.")
    values = [value.lower() if value.lower() in (UNSPECIFIED, BUDGET) else value for value in values]
    for value in values:
        _clause(dimension, value)
    return tuple(dict.fromkeys(values))


def _organisations(dimension: str, text: str) -> list[str]:
    """One without a reference goes by its name, so "UNICEF, Kenya" is one if the data has it, or else two."""
    if "," not in text or _is_in_data(dimension, text):
        return [text]
    # It may still be the name of a publisher that reports no money.
    return [*_split([text]), *[text] * (dimension == "reporting_org" and ", " in text)]


def _require_codes(filters: dict[str, tuple[str, ...]], dimension: str, pattern: str, examples: str) -> None:
    """Publishers' own odd codes can still be asked for."""
    for value in filters.get(dimension, ()):
        if value != UNSPECIFIED and not re.fullmatch(pattern, value) and not _is_in_data(dimension, value):
            raise Refused(f"No data has the {dimension} {value}. {dimension} takes codes such as {examples}.")


def _is_in_data(dimension: str, value: str) -> bool:
    asked = [("q", _clause(dimension, value)), ("rows", "0")]
    return bool(ask(registry.cores()["flow"], asked, settings.API_QUERY_SECONDS)[0]["response"]["numFound"])


def spellings(value: str) -> list[str]:
    """Codes and references are held in capitals, and names as they were published."""
    return list(dict.fromkeys((value, value.upper())))


def _clause(dimension: str, value: str) -> str:
    if value == UNSPECIFIED:
        if dimension in ("country", "sector", "sector_group"):
            return f"{dimension.removesuffix('_group')}:{UNSPECIFIED}"
        return f"(*:* -{dimension}:*)"
    if dimension == "type" and value not in (BUDGET, *CLOSED_LISTS["TransactionType"]):
        raise Refused(f"type takes transaction type codes from 1 to 13, or budget, not {value}.")
    if dimension == "humanitarian":
        return f"humanitarian:{str(flag(value)).lower()}"
    if dimension == "year":
        years = _match(r"(\d{1,4})(?:-(\d{4}))?", value, "year takes 2020, or a range such as 2018-2020")
        if years[2] and int(years[2]) < int(years[1]):
            raise Refused(f"A range of years starts with the earlier one, unlike {value}.")
        return f"year:[{years[1]} TO {years[2] or years[1]}]"
    if dimension == "quarter":
        quarter = _match(r"(?:(\d{4})[- ]?(?=Q))?Q?([1-4])", value, "quarter takes 2020-Q1, or Q1 for any year")
        return f"quarter:{quarter[1] or '*'}\\-Q{quarter[2]}"
    if dimension == "sector_group":
        return f"sector:{_match(r'[0-9]{3}', value, 'sector_group takes three digits')[0]}*"
    return f"{dimension}:({' OR '.join(map(quoted, spellings(value)))})"


def _match(pattern: str, value: str, rule: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, value, re.ASCII | re.IGNORECASE):
        return match
    raise Refused(f"{rule}, not {value}.")
