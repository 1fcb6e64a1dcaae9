"""The countries, sectors and organisations whose names /api/v2/suggest completes."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.search.completion import Candidate, Completer, Completion
from direct_indexing.totals import code_names
from iaticloud.remembering import remembered
from iaticloud.text import countries

KINDS = ("country", "region", "sector", "sector_group", "organisation")
MOST_PARTICIPANTS = 50_000


def completions(text: str, kinds: Collection[str], most: int) -> list[Completion]:
    """The things of these kinds that `text` may be the start of."""
    return prepare().completing(text, kinds, most)


def prepare() -> Completer:
    """Returns the completer for the published names."""
    return _completer(code_names.last_run(), directory.current())


@remembered(latest=1)
def _completer(as_of: datetime | None, known: directory.Directory) -> Completer:
    """Only a run changes them, or an operator's merge or split."""
    return Completer([*_places(), *_sectors(), *_organisations(known)])


def _places() -> Iterator[Candidate]:
    named = _coded("country")
    for code in sorted(countries.codes(), key=countries.names_of):
        yield Candidate("country", code, (*countries.names_of(code), named[code]))
    for code, name in named.items():
        if code.isdigit():
            yield Candidate("region", code, (name,))


def _sectors() -> Iterator[Candidate]:
    groups = _coded("sector_group")
    for code, name in groups.items():
        yield Candidate("sector_group", code, (name,))
    for code, name in _coded("sector").items():
        if code not in groups:
            yield Candidate("sector", code, (name,))


def _organisations(known: directory.Directory) -> Iterator[Candidate]:
    """Those with a reference, then those known only by name. Of each, the commonest come first."""
    shown = code_names.names_of("reporting_org")
    uses = _uses("ref") + _uses("narrative__whole")

    def rank(key: str) -> tuple[bool, int]:
        return not known.is_reference(key), -sum(uses[each] or uses[each.lower()] for each in known.keys_of(key))

    offered = set()
    for key in sorted(known.organisations, key=rank):
        names = tuple(dict.fromkeys((shown.get(key) or known.name_of(key), *known.findable_names(key))))
        if known.is_reference(key):
            references = tuple(filter(known.is_reference, known.keys_of(key)[1:]))
            yield Candidate("organisation", key, names, other_codes=references)
        elif key.casefold() not in offered:
            yield Candidate("organisation", None, names)
        offered.add(names[0].casefold())


def _coded(dimension: str) -> dict[str, str]:
    """Shorter names first, since they are the more general ones."""
    by_length = sorted(code_names.names_of(dimension).items(), key=lambda each: (len(each[1]), each))
    return {code: name for code, name in by_length if code != UNSPECIFIED}


def _uses(ending: str) -> Counter[str]:
    """How many activities have each value in this field of their publisher or of a participating organisation."""
    uses: Counter[str] = Counter()
    for element in ("reporting_org", "participating_org"):
        uses.update(asking.value_counts("activity", f"{element}_{ending}", limit=MOST_PARTICIPANTS))
    return uses
