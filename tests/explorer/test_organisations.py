"""One identity for each organisation: the rules, and what totals, suggestions, pages and the admin make of them."""

import pytest
from django.contrib.auth.models import User
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from direct_indexing.models import OrganisationDecision
from direct_indexing.organisations import directory
from direct_indexing.organisations.claims import Claim, Says
from direct_indexing.organisations.evidence import Evidence
from direct_indexing.organisations.joining import Identities
from tests.direct_indexing.support import activity, grouped, iati, index_paths, totals, transaction, write

DECISIONS = "/admin/direct_indexing/organisationdecision/"


def own(reference, name):
    return Claim(Says.OWN, reference, reference, name)


def named(reference, name, by="XM-A", country=""):
    return Claim(Says.NAMED, by, reference, name, country)


def former(reporter, reference):
    return Claim(Says.FORMER, reporter, reference, "")


def joined(*claims, merges=None, splits=()):
    evidence = Evidence()
    for claim in claims:
        evidence.add(claim.reporter, claim)
    identities = Identities(evidence, merges or {}, splits)
    return {key: identities.key_of(key) for key in identities.reasons}


def test_a_name_that_is_also_given_to_the_head_of_a_family_stays_apart():
    claims = [named("42003", "European Commission"), named("", "European Commission", by="XM-C")]
    assert joined(*claims) == {"European Commission": "42003"}
    assert joined(*claims, named("42000", "EUROPEAN COMMISSION", by="XM-B")) == {}


JOINED = {
    "DAC forms": ([named("41122", ""), named("XM-DAC-41122", "")], {"41122": "XM-DAC-41122"}),
    "the form that publishes": ([own("41119", "UNFPA"), named("XM-DAC-41119", "")], {"XM-DAC-41119": "41119"}),
    "another spelling": ([named("XM-W", "Wells Trust"), named("", "WELLS-TRUST")], {"WELLS-TRUST": "XM-W"}),
    "a former reference": ([own("XM-NEW", "Wells"), former("XM-NEW", "XM-OLD")], {"XM-OLD": "XM-NEW"}),
    "old files under the same name": (
        [own("XM-NEW", "Wells"), own("XM-OLD", "Wells"), former("XM-NEW", "XM-OLD")],
        {"XM-OLD": "XM-NEW"},
    ),
    "a second name": ([own("XM-W", "Wells"), named("XM-W", "Puits"), named("", "Puits")], {"Puits": "XM-W"}),
    "a lone slip": (
        [*(named("XM-W", "Wells", by) for by in "ABC"), named("XM-X", "Wells", "D"), named("", "Wells")],
        {"Wells": "XM-W"},
    ),
    "a member's own short name": (
        [own("GB-CHC-1", "Wells UK"), own("GB-CHC-1", "Wells"), named("", "Wells")],
        {"Wells": "GB-CHC-1"},
    ),
    "a body with offices": (
        [named("41122", "UNICEF"), named("41122", "UNICEF Kenya"), named("", "UNICEF")],
        {"UNICEF": "41122"},
    ),
    "the registered name, loosely": (
        [named("GB-COH-04161656", "ICF Consulting Services Ltd"), named("", "ICF Consulting Services Ltd")],
        {"ICF Consulting Services Ltd": "GB-COH-04161656"},
    ),
    "a name in two languages": (
        [named("XM-W", "Wells Trust"), named("", "Wells Trust*Fonds Des Puits"), named("", "Putten*Wells Trust")],
        {"Wells Trust*Fonds Des Puits": "XM-W", "Putten*Wells Trust": "XM-W"},
    ),
    "spellings without a reference": (
        [named("", name) for name in ("WELLS TRUST", "Wells Trust", "Wells Trust*", "wells trust")],
        dict.fromkeys(("WELLS TRUST", "Wells Trust*", "wells trust"), "Wells Trust"),
    ),
    "a common name in one country": (
        [named("KE-MOH-1", "Ministry of Health", country="KE"), named("", "Ministry of Health", country="KE")],
        {"Ministry of Health": "KE-MOH-1"},
    ),
}
APART = {
    "likeness": [named("XM-W", "Wells Trust"), named("", "Wells Trusts")],
    "two bodies in one name": [named("XM-W", "Wells"), named("XM-P", "Pump Aid"), named("", "Wells*Pump Aid")],
    "an acronym after a name": [named("XM-W", "WT"), named("", "Water Team*Wt")],
    "other scripts": [named("", "Фонд 1"), named("", "Банк 1"), named("", "基金"), named("", "银行")],
    "spellings of a common name": [
        named("", "Ministry of Health", country="KE"),
        named("", "MINISTRY OF HEALTH", country="UG"),
    ],
    "namesakes": [named("XM-W", "Wells"), named("XM-X", "Wells"), named("", "Wells")],
    "a publisher's own numbers": [named("10392", "Wells"), named("XM-DAC-10392", ""), named("", "Wells")],
    "a common name in two countries": [
        named("KE-MOH-1", "Ministry of Health", country="KE"),
        named("", "Ministry of Health", country="UG"),
    ],
    "a sister": [own("XM-W", "Wells Trust"), named("XM-W", "Wells Trust US"), named("", "Wells Trust US")],
    **{
        f"the family of {member}": [own("XM-W", member), *(named("XM-W", name, by) for by in "ABC"), named("", name)]
        for member, name in (
            ("GOAL UK", "GOAL"),
            ("Wells Trust (United Kingdom)", "Wells Trust"),
            ("Wells US", "Wells Ireland"),
            ("Wells Children's Foundation in South Sudan", "Wells Foundation"),
        )
    },
    "a parent, by the register": [named("GB-COH-05543952", "Cardno Limited"), named("", "Cardno Limited")],
    "a family, by the register": [
        *(named("GB-CHC-1001349", "Samaritan's Purse", by) for by in "AB"),
        named("", "Samaritan's Purse"),
    ],
    "a catch-all": [*(named("XI-UEI-1", name) for name in ("Wells", "Bar Council", "Mines")), named("", "Wells")],
    "a remark": [named("XI-DUNS-1", "Government - Country unknown"), named("", "Government - Country unknown")],
    "a careless reporter": [
        *(own(f"XM-{letter}", f"{letter * 3} Trust") for letter in "BCD"),
        *(named(f"XM-{letter}", f"Wells{letter}") for letter in "BCD"),
        named("", "WellsB"),
    ],
    "a government": [named("FR-3", "Government of France"), named("", "Government of France")],
    "its own reference beside a partner": [own("XM-A", "Agency"), named("XM-A", "Wells"), named("", "Wells")],
    "an activity as a reference": [own("XM-A", "Agency"), named("XM-A-202615", "Wells"), named("", "Wells")],
    "a kind of body in a country": [named("PE-12001", "Lima Water"), named("", "Lima Water")],
    "another publisher as former": [own("XM-A", "Agency"), own("XM-W", "Wells"), former("XM-A", "XM-W")],
    "two claimants": [former("XM-A", "XM-OLD"), former("XM-B", "XM-OLD")],
    "activities as former": [own("XM-DAC-41122", "UNICEF"), former("XM-DAC-41122", "41122-KENYA-1")],
    "a merger": [
        *(own("XM-A", "Joint Office"), former("XM-A", "XM-B"), former("XM-A", "XM-C")),
        *(named("XM-B", "Aid Department"), named("XM-C", "Embassies")),
    ],
}


@pytest.mark.parametrize(("claims", "expected"), JOINED.values(), ids=JOINED)
def test_what_the_data_proves_is_joined(claims, expected):
    assert joined(*claims) == expected


@pytest.mark.parametrize("claims", APART.values(), ids=APART)
def test_what_it_does_not_prove_stays_apart(claims):
    assert joined(*claims) == {}


def test_a_publisher_is_not_taken_over_under_another_form_of_its_code():
    claims = own("XM-DAC-41122", "UNICEF"), own("XM-A", "Agency"), former("XM-A", "41122")
    assert joined(*claims) == {"41122": "XM-DAC-41122"}


def test_identities_are_worked_out_once_and_only_when_a_claim_changes(solr, tmp_path, monkeypatch):
    work_out, calls = directory._work_out, []
    monkeypatch.setattr(directory, "_work_out", lambda decisions: calls.append(1) or work_out(decisions))

    def after_indexing(value, name):
        partners = f'<participating-org ref="XM-W" role="4"><narrative>{name}</narrative></participating-org>'
        index_paths(*write(tmp_path, {"p/a": iati(activity("A", partners + transaction(value)))}))
        return len(calls), directory.current().name_of("XM-W"), len(calls)

    assert after_indexing(1, "Wells") == (1, "Wells", 1)
    assert after_indexing(2, "Wells") == (1, "Wells", 1)
    assert after_indexing(2, "Pumps") == (2, "Pumps", 2)


def test_a_decision_on_a_name_holds_for_its_spellings():
    claims = named("XM-W", ""), named("", "PUMPS"), named("", "Pumps")
    assert joined(*claims, merges={"PUMPS": "XM-W"}) == {"PUMPS": "XM-W", "Pumps": "XM-W"}
    assert joined(*claims, splits=["PUMPS"]) == {}


def test_a_page_says_what_could_mislead(solr, tmp_path, client):
    for_another = transaction(500, body='<provider-org ref="XM-FUND"/>')
    payments = paid(30, "Ag\ufffdnce", "XM-T") + paid(7, "Ministry of Health") + for_another
    damaged = activity("XM-T-2").replace("Test agency", "Ag\ufffdnce")
    index_paths(*write(tmp_path, {"p/a": iati(activity("XM-T-1", payments), damaged)}))
    page = html.fromstring(client.get("/organisation/XM-T").content)
    assert [page.get_element_by_id(f"total-{each}").get("value") for each in ("pays", "reports")] == ["37.00", "537.00"]
    assert "30 USD is from itself to itself" in page.get_element_by_id("pays").text_content()
    assert "\ufffd" not in page.text_content() and not page.xpath("//*[@id='several']")
    assert b'id="several"' in client.get("/organisation/Ministry of Health").content


def test_merges_in_a_ring_leave_one_organisation():
    assert joined(merges={"XM-A": "XM-B", "XM-B": "XM-A"}) == {"XM-A": "XM-B"}


REFERENCES = st.sampled_from(["XM-A", "XM-B", "XM-C", "41122", "XM-DAC-41122"])
NAMES = st.sampled_from(["Wells", "WELLS", "Wells US", "UNICEF"])
CLAIMS = st.one_of(
    st.builds(own, REFERENCES, NAMES),
    st.builds(named, REFERENCES | st.just(""), NAMES, REFERENCES),
    st.builds(former, REFERENCES, REFERENCES),
)


@given(st.lists(CLAIMS, max_size=12), st.randoms())
def test_the_order_of_claims_does_not_matter(claims, random):
    assert joined(*claims) == joined(*random.sample(claims, len(claims)))


def paid(value, name, reference=""):
    return transaction(value, body=f'<receiver-org ref="{reference}"><narrative>{name}</narrative></receiver-org>')


ORGANISATION_FILE = b"""<iati-organisations version="2.03"><iati-organisation default-currency="USD">
<organisation-identifier>XM-T</organisation-identifier><name><narrative>Test agency</narrative></name>
<reporting-org ref="XM-T" type="10"><narrative>Test agency</narrative></reporting-org>
<total-budget><period-start iso-date="2020-01-01"/><period-end iso-date="2020-12-31"/>
<value value-date="2020-01-01">7654321</value></total-budget>
<document-link url="https://example.org/plan.pdf" format="application/pdf"><title><narrative>Plan</narrative></title>
</document-link></iati-organisation></iati-organisations>"""


@pytest.fixture(scope="module")
def folder(reset, tmp_path_factory):
    reset()
    unicef = (
        paid(10, "UNICEF", "41122") + paid(20, "United Nations Children's Fund", "XM-DAC-41122") + paid(40, "UNICEF")
    )
    wells = paid(100, "Wells &amp; Co", "XM-W/1") + paid(200, "Wells &amp; Co") + paid(400, "Pumps")
    files = {
        "p/a": iati(activity("XM-T-1", '<other-identifier ref="XM-OLD" type="B1"/>' + unicef + wells)),
        "p/old": iati(activity("XM-OLD-1", transaction(1000), reporter='ref="XM-OLD"')),
        "p/org": ORGANISATION_FILE,
    }
    folder = tmp_path_factory.mktemp("organisations")
    index_paths(*write(folder, files))
    return folder


@pytest.mark.parametrize("typed", ["41122", "XM-DAC-41122", "UNICEF", "unicef", "united nations children's fund"])
def test_any_reference_or_name_selects_all_the_money(folder, typed):
    assert totals(receiver_org=typed)["total"] == 70


def test_each_organisation_has_one_row(folder):
    assert grouped("receiver_org") == {"XM-DAC-41122": 70, "XM-W/1": 300, "Pumps": 400, "unspecified": 1000}
    assert grouped("reporting_org") == grouped("provider_org", reporting_org="XM-OLD") == {"XM-T": 1770}


@pytest.mark.parametrize("typed", ["unic", "united nations chi", "41122"])
def test_it_is_suggested_once_by_any_name(client, folder, typed):
    found = client.get("/api/v2/suggest", {"q": typed, "kind": "organisation"}).json()["suggestions"]
    assert [each["code"] for each in found] == ["XM-DAC-41122"]


def page_at(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return html.fromstring(response.content)


def test_one_that_publishes_nothing_has_a_page(client, folder):
    page = page_at(client, "/organisation/41122")
    assert page.get_element_by_id("total-receives").get("value") == "70.00"
    assert page.xpath("//*[@id='receives']//*[@class='label']/a/@href") == ["/organisation/XM-T"]
    assert client.get("/organisation/XM-NOBODY").status_code == 404


def test_a_publisher_has_its_activities_and_its_file(client, folder):
    page = page_at(client, "/organisation/xm-old")
    assert page.get_element_by_id("total-pays").get("value") == "1770.00"
    assert len(page.xpath("//*[@id='published']//a[@class='title']")) == 2
    assert "7,654,321" in page.get_element_by_id("budgets").text_content()
    assert page.xpath("//*[@id='documents']//a/@href") == ["https://example.org/plan.pdf"]


def test_every_name_on_an_activity_leads_to_its_page(client, folder):
    addresses = set(page_at(client, "/activity/XM-T-1").xpath("//a[starts-with(@href, '/organisation/')]/@href"))
    headings = {page_at(client, address).findtext(".//h1/bdi") for address in addresses}
    assert headings == {"Test agency", "UNICEF", "Wells & Co", "Pumps"}


def test_the_top_publishers_lead_to_their_pages(client, folder):
    assert page_at(client, "/").xpath("//*[@id='by-publisher']//*[@class='label']/a/@href") == ["/organisation/XM-T"]


def test_an_operator_merges_and_splits(client, folder):
    client.force_login(User.objects.create_superuser("operator"))
    assert "41122" in page_at(client, DECISIONS).get_element_by_id("joined").text_content()
    assert b"No organisation here" in client.post(f"{DECISIONS}add/", {"key": "Pumps", "into": "XM-Z"}).content
    client.post(f"{DECISIONS}add/", {"key": "Pumps", "into": "xm-w/1"})
    client.post(f"{DECISIONS}add/", {"key": "UNICEF"})
    assert grouped("receiver_org") == {"XM-DAC-41122": 30, "UNICEF": 40, "XM-W/1": 700, "unspecified": 1000}
    assert totals(receiver_org="Pumps")["total"] == 700
    OrganisationDecision.objects.all().delete()
    assert totals(receiver_org="UNICEF")["total"] == 70


def test_identities_follow_updates(client, folder):
    kept = activity("XM-T-2", paid(1, "Pumps", "XM-P"))
    index_paths(*write(folder, {"p/b": iati(kept, activity("XM-T-3", paid(2, "Wells &amp; Co", "XM-RIVAL")))}))
    assert totals(receiver_org="XM-W/1")["total"] == 100
    client.force_login(User.objects.create_superuser("reviewer"))
    assert "XM-RIVAL" in page_at(client, DECISIONS).get_element_by_id("candidates").text_content()
    index_paths(*write(folder, {"p/b": iati(kept)}))
    assert (totals(receiver_org="XM-W/1")["total"], totals(receiver_org="XM-P")["total"]) == (300, 401)
