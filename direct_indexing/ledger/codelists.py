"""Names for codes. Countries and the small closed lists are built in; the others are imported."""

from functools import cache
from pathlib import Path

import orjson
from django.db import transaction
from lxml import etree

from direct_indexing.documents.derived import NAMING_LISTS
from direct_indexing.ledger import pending
from direct_indexing.models import Codelist
from direct_indexing.reading.files import SAFE_PARSING
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import read_whole
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.standard.dac import BROAD_SECTORS
from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE
from iaticloud.errors import Refused, SourceDown

Lists = dict[str, dict[str, str]]

LARGEST_LIST_BYTES = 64 << 20
DOWNLOADED = sorted(NAMING_LISTS | CLOSED_LISTS.keys() | {"FinanceType", "FlowType"})


@cache
def _built_in() -> Lists:
    import pycountry  # slow to load, and most commands name no code

    countries = {country.alpha_2: getattr(country, "common_name", country.name) for country in pycountry.countries}
    countries |= {"XK": "Kosovo", "AN": "Netherlands Antilles"}
    return CLOSED_LISTS | {"Country": countries, "SectorCategory": BROAD_SECTORS}


def current() -> Lists:
    """Returns the name of each code, by list. An imported name replaces a built-in one."""
    imported = dict(Codelist.objects.values_list("name", "codes"))
    return {name: _built_in().get(name, {}) | imported.get(name, {}) for name in _built_in().keys() | imported.keys()}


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
    return {_plain(code): _plain(name) for code, name in pairs if code is not None and name}


def _plain(value: object) -> str:
    """Postgres refuses JSON with a NUL in it."""
    return " ".join(str(value).replace("\0", " ").split())[:1000]


def _english_name(item: etree._Element) -> str | None:
    names = item.findall("name/narrative") or item.findall("name")
    return next((name.text for name in names if name.get(LANGUAGE_ATTRIBUTE, "en") == "en"), None)


def fetch(source: str) -> tuple[Lists, dict[str, str]]:
    """Returns the lists in a folder or under a URL, and why each of the others could not be read."""
    lists: Lists = {}
    failures = {}
    for name, location in _locate(source):
        try:
            if codes := parse(read_whole(location, LARGEST_LIST_BYTES)):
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
        return [(path.stem, Location(path=str(path))) for path in paths if path.suffix.lower() in (".xml", ".json")]
    if "{name}" not in source:
        source = source.rstrip("/")
        source += "/{name}.xml" if source.endswith("/xml") else "/{name}.json"
    return [(name, Location(url=source.replace("{name}", name))) for name in DOWNLOADED]


@transaction.atomic
def store(lists: Lists) -> list[str]:
    """Save the lists, and return the names of those that changed.

    A code that a newer list drops keeps its name, because old activities use it.
    """
    before = current()
    changed = [name for name, codes in lists.items() if not codes.items() <= before.get(name, {}).items()]
    for name in changed:
        Codelist.objects.update_or_create(name=name, defaults={"codes": before.get(name, {}) | lists[name]})
    if NAMING_LISTS.intersection(changed):
        pending.code_names_changed()
    return changed
