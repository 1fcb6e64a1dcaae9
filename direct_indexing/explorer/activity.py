"""An activity's page, from its record in the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from django.conf import settings
from django.http import Http404

from direct_indexing.explorer import activity_money, relations, wording
from direct_indexing.explorer.addresses import activity_url
from direct_indexing.explorer.cards import day_of
from direct_indexing.explorer.paging import Pager
from direct_indexing.explorer.state import State
from direct_indexing.ledger import content
from direct_indexing.models import Entry, Problem
from direct_indexing.money.shares import DAC
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.codes import CLOSED_LISTS
from solr.fields import Document

_DESCRIPTIONS = {"2": "Objectives", "3": "Target groups"}
_FUNDING = CLOSED_LISTS["OrganisationRole"]["1"]
_VOCABULARIES = dict.fromkeys(("98", "99"), "the publisher’s own code")
_PERCENT = "2"
_INDICATOR = "result_indicator"
_PERIOD = f"{_INDICATOR}_period"


def details(identifier: str, copy: str, state: State, pager: Pager) -> Document:
    """Of the copy that counts, unless `copy` is the key of another."""
    # Postgres refuses to look for a null character, and XML cannot hold one.
    present = Entry.objects.filter(identity=content.identity_of(identifier.replace("\0", " ")), removed=False)
    copies = present.select_related("dataset__publisher").defer("rates_used").order_by("duplicate", "key")
    counted = copies.first()
    entry = (copies.filter(key=copy).first() if copy.isalnum() else None) or counted
    if not entry or not (record := dict(content.records([entry.key])).get(entry.key)):
        raise Http404(f"No activity here has the identifier {identifier}.")
    publisher = record.get("reporting_org_ref", "").upper() or record.get("reporting_org_narrative", "")
    problems = Problem.objects.filter(entry=entry).order_by("line", "id")
    organisations = _organisations(record)
    money = activity_money.money(entry, record, state.question.currency, pager)
    paying = {name for name, _, _ in money["providers"].items}
    funders = (each["name"] or each["ref"] for each in organisations if _FUNDING in each["roles"])
    related = relations.related(entry, record, pager)
    other_copies = copies.exclude(key=entry.key)
    return {
        "entry": entry,
        "counted": counted,
        "state": state,
        "title": _narrative(record, "title"),
        "publisher": _narrative(record, "reporting_org") or record.get("reporting_org_ref"),
        "publisher_url": publisher and state.url(publisher=publisher),
        "status": _name("ActivityStatus", record.get("activity_status_code")),
        "humanitarian": record.get("humanitarian"),
        "last_updated": day_of(record.get("last_updated_datetime")),
        "descriptions": [
            (_DESCRIPTIONS.get(each.get("description_type", "")), text)
            for each in group(record, "description")
            if (text := _narrative(each, "description"))
        ],
        "dates": [
            (_name("ActivityDateType", each.get("activity_date_type")).capitalize() or "Date", day)
            for each in sorted(group(record, "activity_date"), key=lambda each: each.get("activity_date_type", ""))
            if (day := day_of(each.get("activity_date_iso_date")))
        ],
        "places": [*_coded(record, "recipient_country", state), *_coded(record, "recipient_region", state)],
        "sectors": list(_coded(record, "sector", state)),
        "organisations": pager.of("organisations", organisations),
        "funders": [name for name in dict.fromkeys(funders) if name not in paying],
        "currencies": settings.IATI_CURRENCIES,
        "money": money,
        "related": related | {"children": activity_money.with_spending(related["children"], state.question)},
        "results": pager.of("results", _indicators(record), _by_result),
        "documents": pager.of("documents", _documents(record)),
        "copies": pager.page("copies", other_copies.count(), lambda start, size: _linked(other_copies[start:][:size])),
        "problems": pager.page("problems", problems.count(), lambda start, size: list(problems[start:][:size])),
    }


def _linked(copies: Iterable[Entry]) -> list[tuple[Entry, str]]:
    return [(each, activity_url(each.identifier, each.key if each.duplicate else "")) for each in copies]


def _name(codelist: str, code: str | None) -> str:
    return CLOSED_LISTS[codelist].get(code or "", code or "")


def _narrative(record: Record, name: str) -> str:
    """The English one, or else the first."""
    field = f"{name}_narrative"
    given = [each for each in (record, *group(record, field)) if field in each]
    english = [each for each in given if each.get(f"{field}_lang", "")[:2] == "en"]
    return (english or given)[0][field] if given else ""


def _coded(record: Record, name: str, state: State) -> Iterator[tuple[str, float | None, str]]:
    """Name, percentage and link. The explorer cannot filter by a code of a publisher's own vocabulary."""
    dimension = "sector" if name == "sector" else "country"
    name_of = wording.namer(dimension)
    for member in group(record, name):
        code, own_name = member.get(f"{name}_code", ""), _narrative(member, name)
        percentage, vocabulary = member.get(f"{name}_percentage"), member.get(f"{name}_vocabulary", DAC)
        if code and vocabulary == DAC:
            yield name_of(code), percentage, state.url(**{dimension: code})
        elif code or own_name:
            name_in_list = name_of(code) if (name, vocabulary) == ("sector", "2") else own_name or code
            yield f"{name_in_list} ({_VOCABULARIES.get(vocabulary, f'vocabulary {vocabulary}')})", percentage, ""


def _organisations(record: Record) -> list[Document]:
    """Each once, with all its roles."""
    found: dict[tuple[str, str], Document] = {}
    for member in group(record, "participating_org"):
        ref, name = member.get("participating_org_ref", ""), _narrative(member, "participating_org")
        if ref or name:
            kind = _name("OrganisationType", member.get("participating_org_type"))
            listed = found.setdefault((ref, name), {"ref": ref, "name": name, "type": kind, "roles": []})
            if (role := _name("OrganisationRole", member.get("participating_org_role"))) not in ("", *listed["roles"]):
                listed["roles"].append(role)
    return list(found.values())


def _documents(record: Record) -> list[Document]:
    """The activity's, then those of its results and indicators."""
    results = group(record, "result")
    owners = [
        (record, "document_link"),
        *((result, "result_document_link") for result in results),
        *((each, f"{_INDICATOR}_document_link") for result in results for each in group(result, _INDICATOR)),
    ]
    return [
        {
            "title": _narrative(link, f"{name}_title"),
            "url": link.get(f"{name}_url", ""),
            "day": day_of(link.get(f"{name}_document_date_iso_date")),
        }
        for owner, name in owners
        for link in group(owner, name)
    ]


def _indicators(record: Record) -> list[tuple[Record, Record]]:
    """Results are paged by indicator, as one result can hold hundreds."""
    return [(result, each) for result in group(record, "result") for each in group(result, _INDICATOR) or [{}]]


def _by_result(pairs: Sequence[tuple[Record, Record]]) -> list[Document]:
    listed = []
    for _, same in groupby(pairs, key=lambda pair: id(pair[0])):
        results, indicators = zip(*same, strict=True)
        listed.append(
            {
                "title": _narrative(results[0], "result_title"),
                "description": _narrative(results[0], "result_description"),
                "type": _name("ResultType", results[0].get("result_type")),
                "indicators": [_indicator(each) for each in indicators if each],
            }
        )
    return listed


def _indicator(indicator: Record) -> Document:
    def measured(owner: Record, name: str) -> list[tuple[str, str]]:
        """Each value with what it is of, such as a year or "female"."""
        found = []
        for member in group(owner, name):
            value = member.get(f"{name}_value", "")
            is_percent = indicator.get(f"{_INDICATOR}_measure") == _PERCENT and value[-1:].isdigit()
            dimensions = (each.get(f"{name}_dimension_value") for each in group(member, f"{name}_dimension"))
            about = ", ".join(str(each) for each in (member.get(f"{name}_year"), *dimensions) if each)
            if shown := value + "%" * is_percent or _narrative(member, f"{name}_comment"):
                found.append((shown, about))
        return found

    return {
        "title": _narrative(indicator, f"{_INDICATOR}_title") or _narrative(indicator, f"{_INDICATOR}_description"),
        "baselines": measured(indicator, f"{_INDICATOR}_baseline"),
        "periods": [
            {
                "start": day_of(period.get(f"{_PERIOD}_period_start_iso_date")),
                "end": day_of(period.get(f"{_PERIOD}_period_end_iso_date")),
                "targets": measured(period, f"{_PERIOD}_target"),
                "actuals": measured(period, f"{_PERIOD}_actual"),
            }
            for period in group(indicator, _PERIOD)
        ],
    }
