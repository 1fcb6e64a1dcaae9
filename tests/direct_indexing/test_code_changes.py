"""A change of the codelists rewrites what uses the changed codes, and nothing else."""

import pytest

from direct_indexing.jobs import recovery
from direct_indexing.ledger import codelists, index_state, pending
from direct_indexing.models import Entry
from tests.direct_indexing.support import activity, grouped, iati, job, one, related, snapshot, transaction

FIRST = {"Sector": {"14030": "Water", "12220": "Health"}, "Region": {"298": "Africa, regional"}}
ORGANISATION = b"""<iati-organisations version="2.03"><iati-organisation>
<organisation-identifier>XM-T</organisation-identifier>
<recipient-country-budget><recipient-country code="UG"/><value currency="USD">1</value></recipient-country-budget>
</iati-organisation></iati-organisations>"""
BODIES = {
    "WATER": '<sector code="14030"/>',
    "PARENT": related("WATER", 2),
    "IN-A-TRANSACTION": transaction(1, body='<sector code="14030"/>'),
    "OWN-VOCABULARY": '<sector code="14030" vocabulary="99"/>',
    "NEW-SECTOR": '<sector code="14099.0"/>' + transaction(2),
    "NEW-GROUP": '<sector code="97700"/>' + transaction(4),
    "BY-NAME": '<recipient-region code="Atlantis"/>' + transaction(8),
    "TWO-PLACES": '<recipient-country code="KE;QQ"/>' + transaction(16),
}


@pytest.fixture
def indexed(index):
    codelists.store(FIRST)
    index({"p/a": iati(*(activity(name, body) for name, body in BODIES.items())), "p/org": ORGANISATION})


def rewritten(solr, *refreshes):
    """The identifiers of what is written after the lists are stored."""
    since = index_state.next_stamp()
    with job() as running:
        for lists in refreshes:
            codelists.store(lists)
        running.finish()
    newer = {"q": f"load_stamp:[{since} TO *]", "fl": "id"}
    keys = [each["id"] for core in ("activity", "organisation") for page in solr.pages(core, newer) for each in page]
    return set(Entry.objects.filter(key__in=keys).values_list("identifier", flat=True))


def test_only_the_users_of_a_code_are_rewritten_and_none_is_missed(indexed, solr):
    assert rewritten(solr, {"Sector": {"14030": "Clean water"}}) == {"WATER", "IN-A-TRANSACTION"}
    assert one("activity", "iati_identifier:WATER")["sector_name"] == ["Clean water"]
    assert rewritten(solr, {"Country": {"UG": "Republic of Uganda"}}) == {"XM-T"}
    # The split now understands codes that are written otherwise than the lists have them.
    newer = {"Sector": {"14099": "Desalination"}}, {"SectorCategory": {"977": "Space"}}
    assert rewritten(solr, *newer) == {"NEW-SECTOR", "NEW-GROUP"}
    assert grouped("sector") == {"14030": 1, "14099": 2, "977": 4, "unspecified": 24}
    assert rewritten(solr, {"Region": {"777": "Atlantis"}, "Country": {"QQ": "Utopia"}}) == {"BY-NAME", "TWO-PLACES"}
    assert rewritten(solr, {"Region": {"777": "Lemuria"}}) == {"BY-NAME"}

    by_changes = snapshot(solr)
    with job() as running:
        pending.documents_lost(Entry.objects.all())
        running.finish()
    assert snapshot(solr) == by_changes


def test_what_alters_no_document_publishes_nothing(indexed, solr):
    version = index_state.current().version
    unused, dropped = {"Sector": {"12220": "Basic health"}}, {"Sector": {"11110": "Education"}}
    there_and_back = {"Sector": {"14030": "Wells"}}, {"Sector": {"14030": "Water"}}
    assert rewritten(solr, FIRST, unused, dropped, *there_and_back) == set()
    assert (index_state.current().version, recovery.unfinished_work()) == (version, None)

    # As if the run had stopped after it had stored the lists.
    codelists.store({"Sector": {"14030": "Wells"}})
    assert recovery.unfinished_work() == (recovery.CATCH_UP, {})
    assert rewritten(solr) == {"WATER", "IN-A-TRANSACTION"}
