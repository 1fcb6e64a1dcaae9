"""Refuses a parameter that was plainly meant to do something. Ignored, it would get the answer to another question."""

import re
from functools import cache

from rapidfuzz.distance import OSA

from iaticloud.api.protocol.parameters import Parameters
from iaticloud.api.query import fields
from iaticloud.errors import Refused
from solr.fields import Core

_READ = """
    q fq fl wt tr df qf pf bq bf mm ps qs hl TZ sort start rows cursorMark q.op q.alt defType pf2 pf3 ps2 ps3 tie boost
    lowercaseOperators duplicates timeAllowed indent omitHeader echoParams debug debugQuery debug.explain.structured
    explainOther json.facet json.nl stats stats.field stats.calcdistinct
    facet facet.field facet.query facet.range facet.interval facet.pivot facet.limit facet.offset facet.mincount
    facet.pivot.mincount facet.missing facet.sort facet.prefix facet.contains facet.contains.ignoreCase
    facet.excludeTerms facet.range.start facet.range.end facet.range.gap facet.range.hardend facet.range.other
    facet.range.include facet.interval.set
    group group.field group.query group.func group.limit group.offset group.sort group.format group.main group.ngroups
    group.truncate group.facet
    hl.fl hl.q hl.snippets hl.fragsize hl.maxAnalyzedChars hl.bs.type hl.requireFieldMatch hl.usePhraseHighlighter
    hl.highlightMultiTerm hl.defaultSummary hl.encoder hl.tag.pre hl.tag.post hl.simple.pre hl.simple.post
    csv.separator csv.encapsulator csv.escape csv.newline csv.header csv.null csv.bom csv.mv.separator
    csv.mv.encapsulator csv.mv.escape sfield
""".split()
# Clients send these, and the answer is right without them. Some resemble a parameter or a field.
_HARMLESS = frozenset("format version uf sow cache facet.method facet.threads hl.method hl.qparser".split())
# What other APIs call our parameters.
_SYNONYMS = {
    **dict.fromkeys(("query", "search"), "q"),
    **dict.fromkeys(("filter", "filters"), "fq"),
    **dict.fromkeys(("field", "fields"), "fl"),
    **dict.fromkeys(("limit", "pagesize", "perpage"), "rows"),
    **dict.fromkeys(("offset", "page"), "start"),
    **dict.fromkeys(("order", "orderby", "ordering", "sortby"), "sort"),
    "cursor": "cursorMark",
    "groupby": "group.field",
}
_FOR_FIELD = re.compile(r"f\.(.+?)\.((?:facet|hl|csv)\..+)")
_REFERENCE = re.compile(r"""(?:\$|\bparam["']?\s*:\s*["']?)([\w.]+)""")
_LETTERS_FOR_TWO_SLIPS = 9


def refuse_mistaken(core: Core, parameters: Parameters) -> None:
    """Raises Refused for a parameter that is a field's name or a near miss of a real one, unless it is referred to."""
    unknown = parameters.lists.keys() - _READ - _HARMLESS - set(core.hidden_flags)
    if not unknown:
        return
    referred_to = {name for _, value in parameters.pairs for name in _REFERENCE.findall(value)}
    for name in sorted(unknown - referred_to):
        if name.startswith("json.facet."):
            continue
        if advice := _advice(core, name[: fields.LONGEST_NAME], parameters.get(name)[:60]):
            raise Refused(f"There is no parameter {name[: fields.LONGEST_NAME]}. {advice}")


def _advice(core: Core, name: str, value: str) -> str:
    if for_field := _FOR_FIELD.fullmatch(name):
        field, option = for_field.groups()
        return _advice_for_field(field, option)
    if field := _fields_by_letters(core).get(_letters(name)):
        return f"To filter on that field, write fq={field}:{value}."
    if meant := _parameter_like(name):
        return f"Did you mean {meant}?"
    for other in fields.public_cores().values():
        if field := _fields_by_letters(other).get(_letters(name)):
            return f"Filters are written fq=field:value, and {field} is a field of the {other.name} core."
    return ""


def _advice_for_field(field: str, option: str) -> str:
    if option in _HARMLESS:
        return ""
    meant = _parameter_like(option)
    if meant in ("", option):
        return ""
    return f"Did you mean f.{field}.{meant}?"


def _parameter_like(name: str) -> str:
    letters = _letters(name)
    if letters in _SYNONYMS:
        return _SYNONYMS[letters]
    nearest = min(_READ, key=lambda known: OSA.distance(letters, _letters(known)))
    wanted = _letters(nearest)
    if letters == wanted:
        return nearest
    if len(wanted) <= 3:
        # Any short name is one slip from another, and clients add short ones to defeat caches.
        alike = (known for known in _READ if sorted(_letters(known)) == sorted(letters.rstrip("0123456789s")))
        return next(alike, "")
    slips = 2 if len(wanted) >= _LETTERS_FOR_TWO_SLIPS else 1
    return nearest if OSA.distance(letters, wanted) <= slips else ""


@cache
def _fields_by_letters(core: Core) -> dict[str, str]:
    """Each field under its own name, and under that of its element: recipient-country stands for its code."""
    found = {_letters(name): name for name in core.names}
    for ending in ("code", "ref", "narrative", "value", "iso_date", "type"):
        for name in core.names:
            if name.endswith(f"_{ending}"):
                found.setdefault(_letters(name.removesuffix(ending)), name)
    return found


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
