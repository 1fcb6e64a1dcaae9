"""Reads a client's parameters into a question."""

from collections.abc import Iterable
from difflib import get_close_matches

from django.conf import settings

from direct_indexing.money.shares import DAC
from direct_indexing.totals import filter_values
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.question import SPENDING, Question
from iaticloud.errors import Refused
from iaticloud.text.flags import flag

OPTIONS = ("group_by", "q", "currency", "net", "secondary", "excluded", "duplicates", "sector_vocabulary")
# These shape the reply, not the question. `_` is what browser libraries add to defeat caches.
PRESENTATION = ("wt", "format", "indent", "_")


def parse(parameters: Iterable[tuple[str, str]]) -> Question:
    """The question that the parameters ask. An unknown parameter or value is refused, as its total would mislead."""
    given = _by_name(parameters)
    single = {name: texts[0] for name, texts in given.items()}
    group_by = tuple(dict.fromkeys(filter_values.split(",".join(given.get("group_by", ())).lower())))
    for name in group_by:
        if name not in DIMENSIONS:
            raise Refused(f"Totals cannot be grouped by {name}.{_suggestion(name, DIMENSIONS)}")
    currency = single.get("currency", "USD").upper()
    if currency not in settings.IATI_CURRENCIES:
        raise Refused(f"Values are converted into {', '.join(settings.IATI_CURRENCIES)}, not {currency}.")
    if single.get("duplicates", "all") != "all":
        raise Refused("duplicates can only be all.")
    vocabulary = single.get("sector_vocabulary", DAC)
    if vocabulary != DAC and "sector_group" in (*group_by, *given):
        raise Refused("Only DAC sectors have a sector_group.")
    filters = {name: filter_values.checked(name, given[name], vocabulary) for name in DIMENSIONS if name in given}
    return Question(
        filters={"type": SPENDING} | filters,
        group_by=group_by,
        q=single.get("q", ""),
        currency=currency,
        net=flag(single.get("net", True)),
        secondary=flag(single.get("secondary", False)),
        excluded=flag(single.get("excluded", False)),
        duplicates="duplicates" in single,
        sector_vocabulary=vocabulary,
    )


def _by_name(parameters: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The values that are not blank. Only filters and `group_by` may have several."""
    given: dict[str, list[str]] = {}
    for name, value in parameters:
        if name not in (*DIMENSIONS, *OPTIONS, *PRESENTATION):
            raise Refused(f"Totals have no parameter {name}.{_suggestion(name, (*DIMENSIONS, *OPTIONS))}")
        if value.strip():
            given.setdefault(name, []).append(value.strip())
    for name in OPTIONS:
        if name != "group_by" and len(set(given.get(name, ()))) > 1:
            raise Refused(f"{name} is given twice, with different values.")
    return given


def _suggestion(name: str, known: Iterable[str]) -> str:
    if nearest := get_close_matches(name, known, 1):
        return f" Did you mean {nearest[0]}?"
    return f" Choose from {', '.join(known)}."
