"""Places, sectors and organisations, by the rules of docs/totals.md and the Standard's own codelist files."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

import pycountry

NONE = "unspecified"
VOCABULARIES = {"": "1", "DAC": "1", "OECD-DAC": "1", "DAC-3": "2"}
BROAD_SECTORS = "110 120 150 310 320 330 400 420 500 700".split()
PLACEHOLDER = re.compile(r"[\W\d]{0,2}|NAN?|N/A|NONE|NULL|UNKNOWN|UNSPECIFIED|NOT (AVAILABLE|APPLICABLE)")
REMARK = re.compile(r"EXCLUDED|NO IDENTIFIER|NON.IATI REGISTERED ORGANISATION|OTHER|VARIOUS|TB[CD]")


class Split(NamedTuple):
    shares: dict
    rule: str = ""  # the rule that made it differ from the codes as written


NO_SPLIT = Split({NONE: 1.0})


@cache
def tidy(text):
    visible = "".join(character for character in text or "" if unicodedata.category(character) != "Cf")
    return " ".join(visible.split())


@cache
def reference(text):
    return "-".join(part.strip() for part in tidy(text).upper().split("-"))


def _split(weights, rule=""):
    summed = Counter()
    for code, weight in weights:
        summed[code] += weight
    return Split({code: weight / summed.total() for code, weight in summed.items()} or NO_SPLIT.shares, rule)


def _weights(pairs):
    return [(code, 100 if share is None else share) for code, share in pairs if code and (share is None or share > 0)]


def _sum(pairs):
    return sum(weight for _, weight in _weights(pairs))


def _is_whole(pairs):
    return bool(_weights(pairs)) and 100 in (round(_sum(pairs)), round(_sum(pairs) / len(_weights(pairs))))


def _is_known(pairs):
    return any(code not in ("", NONE) for code, _ in pairs)


def _rescaled(pairs, rule):
    uncoded = [(NONE, share) for code, share in pairs if not code and share and _sum(pairs) < 100]
    return _split(_weights(pairs + uncoded), rule)


class Codes:
    def __init__(self, shared):
        def listed(name):
            path = shared / "iati" / "standard" / "codelists" / "non-embedded" / f"{name}.xml"
            return {item.findtext("code") for item in ElementTree.parse(path).iter("codelist-item")}

        self.known_places = listed("Country") | listed("Region")
        self.known_sectors = listed("Sector")
        self.groups = listed("SectorCategory") | set(BROAD_SECTORS)
        channels = listed("CRSChannelCode")
        kinds = {code for code in channels if code.endswith("000") or code[0] in "16" or re.match("41.00", code)}
        self.kinds_of_organisation = kinds - {"42000", "43000", "44000", "45000"}

    def _places(self, elements):
        found = []
        for code, share in elements:
            items = [item.strip().upper() for item in code.split(";")]
            found += [(self._place(item), share and share / len(items)) for item in items]
        return found

    def _place(self, code):
        if not code or code in self.known_places:
            return code
        country = pycountry.countries.get(alpha_3=code) or pycountry.countries.get(name=code)
        return country.alpha_2 if country else NONE

    def places(self, countries, regions, on_transaction):
        """From each element's vocabulary, code and percentage. None if there is no code."""
        if not any(code for _, code, _ in countries + regions):
            return None
        written = [each[1:] for each in countries], [each[1:] for each in regions if each[0] == "1"]
        named, dac = map(self._places, written)
        other = [each[1:] for each in regions if each[0] != "1"]
        is_as_written = [code.upper() for code, _ in written[0] + written[1]] == [code for code, _ in named + dac]
        rule = "" if is_as_written else "odd place"
        if on_transaction:
            chosen = [(code, None) for code, _ in (named if _is_known(named) else dac)]
            return _rescaled(chosen, rule or ("other region" if other and not chosen else ""))
        if _is_whole(named):
            return _rescaled(dac if _is_known(dac) and not _is_known(named) else named, rule)
        rest = min(100 - _sum(named + dac), _sum(other))
        if rest > 0.1:
            return _rescaled([*named, *dac, (NONE, rest)], "other region" if named + dac else rule)
        return _rescaled(named + dac, rule)

    def _sector(self, code):
        if not code or code in self.known_sectors or code in self.groups:
            return code
        is_group = len(code) == 5 and (code[3:] in ("00", "05") or code in ("42010", "72030"))
        return code[:3] if is_group and code[:3] in self.groups else NONE

    def sectors(self, elements):
        """Like `places`."""
        first, second = ([(self._sector(code), share) for of, code, share in elements if of == v] for v in "12")
        chosen = first
        if not _is_known(first) and (_is_known(second) or not any(code for code, _ in first)):
            chosen = second
        if not any(code for code, _ in chosen):
            return None
        detailed = [(code, share) for code, share in chosen if len(code) != 3]
        return _rescaled(detailed if _is_known(detailed) and _is_whole(detailed) else chosen, "")

    def organisation(self, ref, name):
        ref = reference(ref)
        is_kind = ref.removeprefix("XM-DAC-") in self.kinds_of_organisation
        is_filler = PLACEHOLDER.fullmatch(ref) or REMARK.fullmatch(ref)
        if not (is_kind or is_filler):
            return ref
        return NONE if PLACEHOLDER.fullmatch(tidy(name).upper()) else tidy(name)[:300]
