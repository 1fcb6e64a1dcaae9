"""An activity's page, from its record in the ledger."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.http import Http404

from direct_indexing.documents.markers import significance_of, standard_marker
from direct_indexing.explorer.activity_page import chain, finances, locations, plans, relations
from direct_indexing.explorer.activity_page.results import INDICATOR, results_page
from direct_indexing.explorer.shared import display_names
from direct_indexing.explorer.shared.activity_summaries import day_of, document_of
from direct_indexing.explorer.shared.addresses import activity_url, in_currency
from direct_indexing.explorer.shared.display_names import code_name
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.state import State
from direct_indexing.ledger import content, operator_lists
from direct_indexing.models import Entry, Problem
from direct_indexing.money import doubts
from direct_indexing.money.organisations import organisation_key, reporter_of
from direct_indexing.money.shares import DAC
from direct_indexing.organisations import directory
from direct_indexing.reading.records import Record, group, narrative
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names, name_lookup
from solr.fields import Document

_DESCRIPTIONS = {"2": "Objectives", "3": "Target groups"}
_FUNDING = CLOSED_LISTS["OrganisationRole"]["1"]
_IMPLEMENTING = CLOSED_LISTS["OrganisationRole"]["4"]
_VOCABULARIES = dict.fromkeys(("98", "99"), "the publisher’s own code")


def context(identifier: str, copy: str, state: State, pager: Pager) -> Document:
    """What the template needs for the copy that counts, or for another if `copy` is its key."""
    # Postgres refuses to look for a null character, and XML cannot hold one.
    present = Entry.objects.filter(identity=content.identity_of(identifier.replace("\0", " ")), removed=False)
    copies = present.select_related("dataset__publisher").defer("rates_used").order_by("duplicate", "key")
    counted = copies.first()
    entry = counted
    if copy.isalnum():
        entry = copies.filter(key=copy).first() or counted
    if not entry or not (record := dict(content.records([entry.key])).get(entry.key)):
        raise Http404(f"No activity here has the identifier {identifier}.")
    publisher = reporter_of(record).key
    problems = Problem.objects.filter(entry=entry).order_by("line", "id")
    organisations = _organisations(record)
    money = finances.Finances(entry, record, state.question.currency)
    related = relations.related(entry, record, pager)
    other_copies = copies.exclude(key=entry.key)
    return {
        "entry": entry,
        "counted": counted,
        "state": state,
        "title": narrative(record, "title"),
        "publisher": narrative(record, "reporting_org") or record.get("reporting_org_ref"),
        "publisher_key": publisher,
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
        "places": [
            *_places_or_sectors(record, "recipient_country", state),
            *_places_or_sectors(record, "recipient_region", state),
        ],
        "locations": locations.context(record, pager),
        "sectors": list(_places_or_sectors(record, "sector", state)),
        "organisations": pager.of("organisations", organisations),
        "funders": _without_payments(organisations, _FUNDING, money.partners_known_as(finances.PROVIDERS)),
        "implementers": _without_payments(organisations, _IMPLEMENTING, money.partners_known_as(finances.RECEIVERS)),
        "markers": _policy_markers(record),
        "plans": plans.plans(record, pager),
        "doubt": problems.filter(kind=doubts.KIND).first(),
        "exclusion": operator_lists.exclusions().get(entry.identity) if entry.excluded else None,
        "ranking_url": in_currency(
            activity_url(entry.identifier, entry.key if entry.duplicate else ""), state.currency
        ),
        "money": money.context(pager),
        "related": related | {"children": finances.with_spending(related["children"], state.question)},
        "chain": None if entry.duplicate else chain.context(entry.identifier, state.currency, pager),
        "results": results_page(record, pager),
        "documents": pager.of("documents", _documents(record)),
        "copies": pager.page("copies", other_copies.count(), lambda start, size: _linked(other_copies[start:][:size])),
        "problems": pager.page("problems", problems.count(), lambda start, size: list(problems[start:][:size])),
    }


def _linked(copies: Iterable[Entry]) -> list[tuple[Entry, str]]:
    return [(each, activity_url(each.identifier, each.key if each.duplicate else "")) for each in copies]


def _places_or_sectors(record: Record, name: str, state: State) -> Iterator[tuple[str, float | None, str]]:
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
            described = {"key": organisation_key(ref, name), "ref": ref, "name": name, "type": kind, "roles": []}
            listed = found.setdefault((ref, name), described)
            role = code_name("OrganisationRole", member.get("participating_org_role"))
            if role and role not in listed["roles"]:
                listed["roles"].append(role)
    return list(found.values())


def _without_payments(organisations: list[Document], role: str, partners: set[str]) -> list[tuple[str, str]]:
    """The key and name of each organisation in this role, less those that `partners` has by key or by name."""
    key_of = directory.current().key_of
    known = {partner.casefold() for partner in partners}
    keys: dict[str, str] = {}
    for each in organisations:
        if role in each["roles"] and known.isdisjoint((key_of(each["key"]).casefold(), each["name"].casefold())):
            keys.setdefault(each["name"] or each["ref"], each["key"])
    return [(key, name) for name, key in keys.items()]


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
        *((each, f"{INDICATOR}_document_link") for result in results for each in group(result, INDICATOR)),
    ]
    return [document_of(link, name) for owner, name in owners for link in group(owner, name)]
