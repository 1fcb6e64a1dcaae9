"""An activity's page, from its record in the ledger."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from django.conf import settings
from django.http import Http404

from direct_indexing.documents.markers import significance_of, standard_marker
from direct_indexing.explorer.activity_page import finances, plans, relations
from direct_indexing.explorer.shared import display_names
from direct_indexing.explorer.shared.activity_summaries import day_of
from direct_indexing.explorer.shared.addresses import activity_url
from direct_indexing.explorer.shared.display_names import code_name, narrative
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.state import State
from direct_indexing.ledger import content, operator_lists
from direct_indexing.models import Entry, Problem
from direct_indexing.money import doubts
from direct_indexing.money.organisations import reporter_of
from direct_indexing.money.shares import DAC
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names, name_lookup
from solr.fields import Document

_DESCRIPTIONS = {"2": "Objectives", "3": "Target groups"}
_FUNDING = CLOSED_LISTS["OrganisationRole"]["1"]
_IMPLEMENTING = CLOSED_LISTS["OrganisationRole"]["4"]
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
    publisher = reporter_of(record).key
    problems = Problem.objects.filter(entry=entry).order_by("line", "id")
    organisations = _organisations(record)
    money = finances.money(entry, record, state.question.currency, pager)
    related = relations.related(entry, record, pager)
    other_copies = copies.exclude(key=entry.key)
    return {
        "entry": entry,
        "counted": counted,
        "state": state,
        "title": narrative(record, "title"),
        "publisher": narrative(record, "reporting_org") or record.get("reporting_org_ref"),
        "publisher_url": publisher and state.url(publisher=publisher),
        "status": code_name("ActivityStatus", record.get("activity_status_code")),
        "humanitarian": record.get("humanitarian"),
        "last_updated": day_of(record.get("last_updated_datetime")),
        "descriptions": [
            (_DESCRIPTIONS.get(each.get("description_type", "")), text)
            for each in group(record, "description")
            if (text := narrative(each, "description"))
        ],
        "dates": [
            (code_name("ActivityDateType", each.get("activity_date_type")).capitalize() or "Date", day)
            for each in sorted(group(record, "activity_date"), key=lambda each: each.get("activity_date_type", ""))
            if (day := day_of(each.get("activity_date_iso_date")))
        ],
        "places": [*_coded(record, "recipient_country", state), *_coded(record, "recipient_region", state)],
        "sectors": list(_coded(record, "sector", state)),
        "organisations": pager.of("organisations", organisations),
        "funders": _without_payments(organisations, _FUNDING, money["paying"]),
        "implementers": _without_payments(organisations, _IMPLEMENTING, money["paid"]),
        "markers": _policy_markers(record),
        "plans": plans.plans(record, pager),
        "doubt": problems.filter(kind=doubts.KIND).first(),
        "exclusion": operator_lists.exclusions().get(entry.identity) if entry.excluded else None,
        "currencies": settings.IATI_CURRENCIES,
        "money": money,
        "related": related | {"children": finances.with_spending(related["children"], state.question)},
        "results": pager.of("results", _indicators(record), _by_result),
        "documents": pager.of("documents", _documents(record)),
        "copies": pager.page("copies", other_copies.count(), lambda start, size: _linked(other_copies[start:][:size])),
        "problems": pager.page("problems", problems.count(), lambda start, size: list(problems[start:][:size])),
    }


def _linked(copies: Iterable[Entry]) -> list[tuple[Entry, str]]:
    return [(each, activity_url(each.identifier, each.key if each.duplicate else "")) for each in copies]


def _coded(record: Record, name: str, state: State) -> Iterator[tuple[str, float | None, str]]:
    """Name, percentage and link. The explorer cannot filter by a code that is on no list of the DAC's or ISO's."""
    dimension = "sector" if name == "sector" else "country"
    name_of = display_names.namer(dimension)
    filterable = set(name_lookup.listed_codes(dimension))
    if dimension == "sector":
        filterable.update(name_lookup.listed_codes("sector_group"))
    for member in group(record, name):
        code, own_name = member.get(f"{name}_code", ""), narrative(member, name)
        percentage, vocabulary = member.get(f"{name}_percentage"), member.get(f"{name}_vocabulary", DAC)
        if code and vocabulary == DAC:
            yield name_of(code), percentage, state.url(**{dimension: code}) if code in filterable else ""
        elif code or own_name:
            is_a_group = (name, vocabulary) == ("sector", "2")
            name_in_list = (is_a_group and code_names.names_of("sector_group").get(code)) or own_name or code
            yield f"{name_in_list} ({_VOCABULARIES.get(vocabulary, f'vocabulary {vocabulary}')})", percentage, ""


def _organisations(record: Record) -> list[Document]:
    """Each once, with all its roles."""
    found: dict[tuple[str, str], Document] = {}
    for member in group(record, "participating_org"):
        ref, name = member.get("participating_org_ref", ""), narrative(member, "participating_org")
        if ref or name:
            kind = code_name("OrganisationType", member.get("participating_org_type"))
            listed = found.setdefault((ref, name), {"ref": ref, "name": name, "type": kind, "roles": []})
            role = code_name("OrganisationRole", member.get("participating_org_role"))
            if role and role not in listed["roles"]:
                listed["roles"].append(role)
    return list(found.values())


def _without_payments(organisations: list[Document], role: str, partners: set[str]) -> list[str]:
    """The names of the organisations in this role, less those that `partners` has by reference or by name."""
    known = {partner.casefold() for partner in partners}
    names = (
        each["name"] or each["ref"]
        for each in organisations
        if role in each["roles"] and known.isdisjoint((each["ref"].casefold(), each["name"].casefold()))
    )
    return list(dict.fromkeys(names))


def _policy_markers(record: Record) -> dict[str, list[str]]:
    """The markers' names under each significance, the highest first."""
    by_significance: dict[str, list[str]] = defaultdict(list)
    for marker in group(record, "policy_marker"):
        if code := standard_marker(marker):
            name = code_name("PolicyMarker", code)
        else:
            own_name = narrative(marker, "policy_marker") or marker.get("policy_marker_code", "Unnamed")
            name = f"{own_name} (the publisher’s own marker)"
        by_significance[significance_of(marker)].append(name)
    significances = CLOSED_LISTS["PolicySignificance"]
    listed: dict[str, list[str]] = defaultdict(list)
    for code in sorted(by_significance, key=lambda code: (code in significances, code), reverse=True):
        listed[significances.get(code, "significance not stated")] += by_significance[code]
    return dict(listed)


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
            "title": narrative(link, f"{name}_title"),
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
                "title": narrative(results[0], "result_title"),
                "description": narrative(results[0], "result_description"),
                "type": code_name("ResultType", results[0].get("result_type")),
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
            if shown := value + "%" * is_percent or narrative(member, f"{name}_comment"):
                found.append((shown, about))
        return found

    return {
        "title": narrative(indicator, f"{_INDICATOR}_title") or narrative(indicator, f"{_INDICATOR}_description"),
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
