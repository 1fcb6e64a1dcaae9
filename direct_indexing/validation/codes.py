"""Checks each code against its codelist. `code_table` says which list goes with which attribute."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lxml import etree

from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE
from direct_indexing.standard.structure import VERSIONS
from direct_indexing.validation.code_table import CODED, Coded
from direct_indexing.validation.findings import ERROR, Check, Element, Fault
from direct_indexing.validation.records import Record, Setting
from direct_indexing.validation.source import text_of

# The lists at hand are the latest. These codes came with a later version than 2.01.
_ADDED_IN = {"TransactionType": {"11": "2.02", "12": "2.03", "13": "2.03"}}
_LANGUAGES_USED = etree.XPath("descendant-or-self::*/@xml:lang", smart_strings=False, regexp=False)


def _check(id: str, category: str, subject: str, codelist: str, versions: tuple[str, ...] = VERSIONS) -> Check:
    message = f"{{value}} in {subject} is not on the {codelist} codelist."
    mend = f"Use a code from the {codelist} codelist, exactly as it is written there."
    return Check(id, ERROR, category, "codelist", message, mend, versions, (codelist,))


_LANGUAGE = _check("9.95.1", "iati", "xml:lang", "Language")


@cache
def _checks(record_tag: str) -> list[tuple[Check, Coded]]:
    return [
        (_check(f"9.{row.number}.1", category, row.path, row.codelist, row.versions), row)
        for category, rows in CODED[record_tag].items()
        for row in rows
    ]


class _Lookup(NamedTuple):
    check: Check
    attribute: str
    allowed: frozenset[str]
    vocabulary: str


class CodeChecker:
    """The codelist checks for one kind of record, in one version."""

    def __init__(self, record_tag: str, setting: Setting) -> None:
        self.checks = [check for check, _ in _checks(record_tag)] + [_LANGUAGE]
        self._languages = setting.lists["Language"]
        self._by_path: dict[str, list[_Lookup]] = defaultdict(list)
        for check, row in _checks(record_tag):
            allowed = _allowed(row.codelist, setting)
            if allowed and setting.version in row.versions:
                path, _, attribute = row.path.partition("@")
                self._by_path[path.rstrip("/")].append(_Lookup(check, attribute, allowed, row.vocabulary))

    def faults(self, record: Record) -> Iterator[Fault]:
        """Yields a fault for each value that is not on its list."""
        for path, elements in record.by_path.items():
            for check, attribute, allowed, vocabulary in self._by_path[path]:
                for element in elements:
                    code = element.get(attribute) if attribute else text_of(element)
                    if code not in allowed and code is not None and _is_in_vocabulary(element, vocabulary):
                        yield Fault(check, [(element, attribute)])
        if self._languages and not self._languages.issuperset(_LANGUAGES_USED(record.element)):
            yield from self._language_faults(record.element)

    def _language_faults(self, record: Element) -> Iterator[Fault]:
        by_language = defaultdict(list)
        for element in record.iter():
            language = element.get(LANGUAGE_ATTRIBUTE)
            if language is not None and language not in self._languages:
                by_language[language].append((element, LANGUAGE_ATTRIBUTE))
        for spots in by_language.values():
            yield Fault(_LANGUAGE, spots, extra=True)


def _allowed(codelist: str, setting: Setting) -> frozenset[str]:
    too_new = [code for code, since in _ADDED_IN.get(codelist, {}).items() if setting.version < since]
    return setting.lists[codelist].difference(too_new) if too_new else setting.lists[codelist]


def _is_in_vocabulary(element: Element, vocabulary: str) -> bool:
    if not vocabulary:
        return True
    if element.tag == "budget-item":
        return element.getparent().get("vocabulary") == vocabulary
    return (element.get("vocabulary") or "1") == vocabulary
