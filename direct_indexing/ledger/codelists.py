"""Names for codes, and the lists that validation checks values against.

Countries and the small closed lists are built in; the others are imported.
"""

from functools import cache
from pathlib import Path

import orjson
from django.conf import settings
from django.db import transaction
from lxml import etree

from direct_indexing.documents.code_changes import CodeChange
from direct_indexing.documents.derived import NAMING_LISTS
from direct_indexing.models import Codelist, Draft, Entry, Marker
from direct_indexing.reading.files import SAFE_PARSING
from direct_indexing.sources import identifier_lists
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import read_whole
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.standard.dac import BROAD_SECTORS
from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE
from direct_indexing.validation.code_table import LIST_NAMES
from direct_indexing.validation.lists import ORG_ID_PREFIXES, PUBLISHER_IDS
from direct_indexing.validation.lists import Lists as ValidationLists
from iaticloud.errors import Refused, SourceDown

Lists = dict[str, dict[str, str]]

LARGEST_LIST_BYTES = 64 << 20
DOWNLOADED = sorted(NAMING_LISTS | CLOSED_LISTS.keys() | {"FinanceType", "FlowType"} | LIST_NAMES)
# Validation needs a list exactly as it was last published: without dropped or built-in codes, and with nameless ones.
# That copy is a row of its own, whose name starts with this.
EXACT_COPY = "for validation: "
_VALIDATED_AGAINST = LIST_NAMES | {ORG_ID_PREFIXES, PUBLISHER_IDS}
# From a change of names until these two have caught up with it, a marker of this name holds the lists as they were.
FOR_ENTRIES, FOR_DRAFTS = "code names in entries", "code names in drafts"


@cache
def _built_in() -> Lists:
    import pycountry  # slow to load, and most commands name no code

    countries = {country.alpha_2: getattr(country, "common_name", country.name) for country in pycountry.countries}
    countries |= {"XK": "Kosovo", "AN": "Netherlands Antilles"}
    return CLOSED_LISTS | {"Country": countries, "SectorCategory": BROAD_SECTORS}


def current() -> Lists:
    """Returns the name of each code, by list. An imported name replaces a built-in one."""
    imported = dict(Codelist.objects.exclude(name__startswith=EXACT_COPY).values_list("name", "codes"))
    return {name: _built_in().get(name, {}) | imported.get(name, {}) for name in _built_in().keys() | imported.keys()}


def has_names() -> bool:
    """Returns whether any names have been imported."""
    return Codelist.objects.exclude(name__startswith=EXACT_COPY).exists()


def for_validation() -> ValidationLists:
    """Returns the lists that validation can use: those imported, and the closed ones that are built in."""
    return ValidationLists(CLOSED_LISTS | _exact_copies())


def _exact_copies() -> Lists:
    rows = Codelist.objects.filter(name__startswith=EXACT_COPY).values_list("name", "codes")
    return {name.removeprefix(EXACT_COPY): codes for name, codes in rows}


def parse(content: bytes) -> dict[str, str]:
    """Returns the names by code in one list, as IATI's XML or Code for IATI's JSON. Other XML gives no codes."""
    from iaticloud.text.decoding import decode  # slow to load, and only an import of lists needs it

    # Past any byte order mark, and the zeros of UTF-16.
    opening = content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    try:
        if opening == b"{":
            pairs = [(item["code"], item.get("name")) for item in orjson.loads(decode(content))["data"]]
        elif opening == b"<":
            root = etree.fromstring(content, etree.XMLParser(**SAFE_PARSING))
            pairs = [(item.findtext("code"), _english_name(item)) for item in root.iter("codelist-item")]
        else:
            raise ValueError("it is neither JSON nor XML" if opening else "it is empty")
    except (ValueError, LookupError, TypeError, AttributeError, etree.XMLSyntaxError) as error:
        raise Refused(f"not a codelist ({error})") from None
    return {_plain(code): _plain(name or "") for code, name in pairs if code is not None}


def _plain(value: object) -> str:
    """Postgres refuses JSON with a NUL in it."""
    return " ".join(str(value).replace("\0", " ").split())[:1000]


def _english_name(item: etree._Element) -> str | None:
    names = item.findall("name/narrative") or item.findall("name")
    return next((name.text for name in names if name.get(LANGUAGE_ATTRIBUTE, "en") == "en"), None)


def fetch_latest() -> tuple[Lists, dict[str, str]]:
    """Returns every list from the source that the settings give it, and why each of the others could not be read."""
    lists, failures = fetch(settings.IATI_CODELIST_URL)
    more_lists, more_failures = identifier_lists.fetch()
    return lists | more_lists, failures | more_failures


def fetch(source: str) -> tuple[Lists, dict[str, str]]:
    """Returns the lists in a folder or under a URL, and why each of the others could not be read."""
    lists: Lists = {}
    failures = {}
    for name, location in _locate(source):
        try:
            read = identifier_lists.READERS.get(name, parse)
            if codes := read(read_whole(location, LARGEST_LIST_BYTES)):
                lists[name] = codes
        except Refused as error:
            failures[name] = str(error)
            if isinstance(error, SourceDown) and not lists:
                break
    if not lists:
        raise Refused(f"No codelist could be read from {source}. {next(iter(failures.values()), '')}".strip())
    return lists, failures


def _locate(source: str) -> list[tuple[str, Location]]:
    if not source.lower().startswith(("http://", "https://")):
        # Sorted, so that of embedded-1.05 and embedded-2.03 the newer comes last and wins.
        paths = sorted(Path(source).rglob("*")) if Path(source).is_dir() else [Path(source)]
        return [(path.stem, Location(path=str(path))) for path in paths if _is_list(path)]
    if "{name}" not in source:
        source = source.rstrip("/")
        source += "/{name}.xml" if source.endswith("/xml") else "/{name}.json"
    return [(name, Location(url=source.replace("{name}", name))) for name in DOWNLOADED]


def _is_list(path: Path) -> bool:
    return path.suffix.lower() in (".xml", ".json") or path.stem in identifier_lists.READERS


@transaction.atomic
def store(lists: Lists) -> list[str]:
    """Save the lists, and return the names of those that changed.

    A code that a newer list drops keeps its name, because old activities use it.
    """
    changed = {*_store_names(lists), *_store_exact_copies(lists)}
    return [name for name in lists if name in changed]


def _store_names(lists: Lists) -> list[str]:
    before = current()
    changed = []
    for name, codes in lists.items():
        known = before.get(name, {})
        named = {code: title for code, title in codes.items() if title}
        if not named.items() <= known.items():
            Codelist.objects.update_or_create(name=name, defaults={"codes": known | named})
            changed.append(name)
    if NAMING_LISTS.intersection(changed):
        former = orjson.dumps(before).decode()
        for marker, written in ((FOR_ENTRIES, Entry), (FOR_DRAFTS, Draft)):
            if written.objects.exists():
                Marker.objects.get_or_create(name=marker, defaults={"value": former})
    return changed


def _store_exact_copies(lists: Lists) -> list[str]:
    before = _exact_copies()
    changed = [name for name in _VALIDATED_AGAINST & lists.keys() if lists[name].keys() != before.get(name, {}).keys()]
    for name in changed:
        Codelist.objects.update_or_create(name=EXACT_COPY + name, defaults={"codes": dict.fromkeys(lists[name], "")})
    return changed


def has_unapplied_change(marker: str) -> bool:
    """Returns whether a name has changed since the entries, or the drafts, were last checked against the lists."""
    return Marker.objects.filter(name=marker).exists()


def unapplied_change(marker: str) -> CodeChange:
    """Returns that change."""
    return CodeChange(orjson.loads(Marker.objects.get(name=marker).value), current())


def note_as_applied(marker: str) -> None:
    """Forget that change, once all that it alters is marked as pending."""
    Marker.objects.filter(name=marker).delete()
