"""HDX's licence ids and titles, matched to the licences that the gateway accepts."""

import re

OTHER = "Other"

_SPELLINGS = {
    "Public Domain": ["other-pd-nr", "other-pd", "Public Domain / No Restrictions"],
    "CC-0": ["cc-zero"],
    "PDDL": ["hdx-pddl", "odc-pddl", "Open Data Commons Public Domain Dedication and License"],
    "CC-BY": ["Creative Commons Attribution", "Creative Commons Attribution International"],
    "CDLA-Permissive-1.0": [],
    "ODC-BY": ["hdx-odc-by", "Open Data Commons Attribution License"],
    "CC-BY-SA": ["Creative Commons Attribution Share-Alike"],
    "CDLA-Sharing-1.0": [],
    "ODC-ODbL": ["hdx-odc-odbl", "ODbL", "Open Database License"],
    "CC BY-NC": [],
    "CC BY-ND": [],
    "CC BY-NC-SA": [],
    "CC BY-NC-ND": [],
    # CC BY-IGO adds terms on arbitration, so it may not be passed off as CC-BY.
    OTHER: ["cc-by-igo", "hdx-other", "hdx-multi"],
}
ACCEPTED = tuple(_SPELLINGS)
_ABBREVIATION = re.compile(r"(.+)\(([^()]+)\)")


def _key(spelling: str) -> str:
    return re.sub(r"[\W_]+", "", spelling.casefold())


_BY_KEY = {_key(spelling): name for name, spellings in _SPELLINGS.items() for spelling in (name, *spellings)}


def accepted_licence(*spellings: str) -> str:
    """The licence of the first spelling that is known, whatever its case and punctuation."""
    for spelling in spellings:
        if licence := _BY_KEY.get(_key(spelling)):
            return licence
        # HDX's newer titles end with an abbreviation. Any other remark in brackets may narrow the terms.
        if parts := _ABBREVIATION.fullmatch(spelling):
            licence, abbreviated = (_BY_KEY.get(_key(part)) for part in parts.groups())
            if licence and (abbreviated == licence or (licence, abbreviated) == ("Public Domain", "CC-0")):
                return licence
    return OTHER
