"""Where and when money goes. Each case is an activity of its own, and all are indexed once."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from direct_indexing.ledger import codelists
from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Problem
from direct_indexing.money import budgets
from direct_indexing.money.organisations import organisation_key, reporter_type
from direct_indexing.money.places import places_meant
from direct_indexing.money.sectors import sector_meant
from tests.direct_indexing.support import (
    activity,
    budget,
    grouped,
    iati,
    identifiers,
    index_paths,
    one,
    read,
    related,
    totals,
    transaction,
    write,
)

UNSPECIFIED = "unspecified"


def element(tag):
    def written(code, percentage=None, vocabulary=None):
        given = {"code": code, "percentage": percentage, "vocabulary": vocabulary}
        return f"<{tag} " + " ".join(f'{name}="{value}"' for name, value in given.items() if value is not None) + "/>"

    return written


country, region, sector = map(element, ("recipient-country", "recipient-region", "sector"))


def party(role, ref="", name=""):
    return f'<{role}-org ref="{ref}"><narrative>{name}</narrative></{role}-org>'


# The activity's codes, the transaction's, and how its 100 dollars divide.
PLACES = [
    (country("KEN"), "", {"KE": 100}),
    (country("Kenya"), "", {"KE": 100}),
    (country("KE;UG"), "", {"KE": 50, "UG": 50}),
    (country("KE, Uganda", 40) + country("TZ", 60), "", {"KE": 20, "UG": 20, "TZ": 60}),
    (country("298"), "", {"298": 100}),
    (country("XX", 30) + country("KE", 70), "", {UNSPECIFIED: 30, "KE": 70}),
    (country("GLOBAL") + region("998"), "", {"998": 100}),
    (region("HORN"), "", {UNSPECIFIED: 100}),
    (country("KE", 60) + region("202", 40, 2), "", {"KE": 60, UNSPECIFIED: 40}),
    (country("KE", 60) + region("202", 40, 2) + region("L", 40, 99), "", {"KE": 60, UNSPECIFIED: 40}),
    (region("298", 100) + region("298", 100, 99), "", {"298": 100}),
    (country("KE", 100) + region("298", 100), "", {"KE": 100}),
    (country("KE"), region("LAKES", vocabulary=99), {UNSPECIFIED: 100}),
    (country("KE"), country("UGA;RW"), {"UG": 50, "RW": 50}),
    (country("KE"), country("XX") + region("298"), {"298": 100}),
]
SECTORS = [
    (sector("311", vocabulary=2), "", {"311": 100}),
    (sector("311"), "", {"311": 100}),
    (sector("31100"), "", {"311": 100}),
    (sector("311", vocabulary=2) + sector("31120"), "", {"31120": 100}),
    (sector("311") + sector("31120"), "", {"31120": 100}),
    (sector("122", 40) + sector("31120", 60), "", {"122": 40, "31120": 60}),
    (sector("2"), "", {UNSPECIFIED: 100}),
    (sector("99999", 25) + sector("12220", 75), "", {UNSPECIFIED: 25, "12220": 75}),
    (sector("2") + sector("140", vocabulary=2), "", {"140": 100}),
    (sector("12220", vocabulary=99), "", {UNSPECIFIED: 100}),
    (sector("12220"), sector("311", vocabulary=2), {"311": 100}),
    (sector("31120"), sector("311", vocabulary=2), {"31120": 100}),
    (sector("12220"), sector("7", vocabulary=99), {"12220": 100}),
]
# The transaction's date, its value date, and the quarter in which it counts.
DATES = [
    ("2017-06-31", "2017-06-31", "2017-Q2"),
    ("", "2020-06-30", "2020-Q2"),
    ("0001-01-01", "2020-06-30", "2020-Q2"),
    ("2019-12-31", "2020-06-30", "2019-Q4"),
    ("", None, UNSPECIFIED),
]
QUARTERS_OF_2020 = [("01-01", "03-31"), ("04-01", "06-30"), ("07-01", "09-30"), ("10-01", "12-31")]
OTHERS = {
    "year-revised": "".join(budget(100, f"2020-{start}", f"2020-{end}") for start, end in QUARTERS_OF_2020)
    + budget(500, kind=2),
    "quarter-revised": budget(366) + budget(120, "2020-01-01", "2020-03-31", kind=2),
    "year-one": budget(5, "0001-01-01", "0001-12-31"),
    "omitted": transaction(1000, body=party("receiver", "XM-P"))
    + transaction(200, body=party("provider", "xm-t"))
    + transaction(4, body=party("provider", name="TEST AGENCY"))
    + transaction(30, body=party("provider", "Excluded"))
    + transaction(5000, 1, body=party("provider", name="Friends")),
    "generic": transaction(1, body=party("receiver", "12000", "Ministry of Roads"))
    + transaction(99, body=party("receiver", "12000", "Ministry of Health"))
    + transaction(7, body=party("receiver", "XM-A \u200b- 1", "Agency"))
    + transaction(3, body=party("receiver", "xm-a-1")),
    "relief": sector("72010", 30) + sector("12220", 70) + transaction(100) + budget(10),
    "denied": sector("72010") + transaction(100).replace("<transaction>", '<transaction humanitarian="0">'),
    "half": country("KE", 50) + '<default-aid-type code="CO1"/>' + transaction(100),
    "child": budget(100) + related("linked\u200b 2020", 1),
}


@pytest.fixture(scope="module")
def indexed(reset, tmp_path_factory):
    reset()
    cases = dict(OTHERS)
    for kind, listed in (("place", PLACES), ("sector", SECTORS)):
        cases |= {f"{kind}{n}": codes + transaction(100, body=own) for n, (codes, own, _) in enumerate(listed)}
    cases |= {f"date{n}": transaction(100, day=day, value_date=other) for n, (day, other, _) in enumerate(DATES)}
    cases["linked\n   2020"] = budget(100)
    content = iati(*(activity(name, body) for name, body in cases.items()))
    index_paths(*write(tmp_path_factory.mktemp("files"), {"p/d": content}))


def of(name, group_by, **parameters):
    return grouped(group_by, q=f"iati_identifier:{name}", **parameters)


def actions(name, kind):
    return list(Problem.objects.filter(activity=name, kind=kind).values_list("action", flat=True))


def in_effect(name, core, *fields):
    found = one(core, f"iati_identifier:{name}", ",".join(fields))
    return {code for field in fields for code in found.get(field, ())}


@pytest.mark.parametrize("number", range(len(PLACES)))
def test_places(indexed, number):
    name, expected = f"place{number}", PLACES[number][2]
    assert of(name, "country") == expected
    assert in_effect(name, "transaction", "any_country_code", "any_region_code") == expected.keys() - {UNSPECIFIED}


@pytest.mark.parametrize("number", range(len(SECTORS)))
def test_sectors(indexed, number):
    name, expected = f"sector{number}", SECTORS[number][2]
    assert of(name, "sector") == expected
    assert in_effect(name, "transaction", "any_sector_code") == expected.keys() - {UNSPECIFIED}


def test_a_group_holds_its_three_and_five_digit_codes(indexed):
    assert totals(sector_group="311")["total"] == 760
    assert identifiers("any_sector_code:12220 AND iati_identifier:sector9") == []
    assert of("sector9", "sector", sector_vocabulary="99") == {"12220": 100}


def test_odd_codes_stay_as_published_and_are_problems(indexed):
    assert one("activity", "iati_identifier:place2")["recipient_country_code"] == ["KE;UG"]
    assert actions("place2", "code repaired") == ["totals read it as KE, UG"]
    assert "no one country" in actions("place5", "unknown code")[0]
    assert "not a DAC sector" in actions("sector6", "unknown code")[0]
    assert not Problem.objects.filter(activity__in=["place8", "sector0", "sector3"]).exists()


def test_repaired_percentages_give_their_true_cause(indexed):
    regions = "the countries come to 100, so the regions beside them get no share; money is split KE 100.0%"
    assert actions("place11", "percentages repaired") == [regions]
    assert actions("half", "percentages repaired")[0].startswith("the percentages add up to 50, not 100")
    assert actions("place2", "percentages repaired")[0].startswith("2 of the 2 codes have no percentage")


@pytest.mark.parametrize("number", range(len(DATES)))
def test_dates(indexed, number):
    assert of(f"date{number}", "quarter") == {DATES[number][2]: 100}


def test_a_budget_for_a_placeholder_year_has_no_year(indexed):
    assert of("year-one", "year", type="budget") == {UNSPECIFIED: 5}


def test_a_revised_budget_replaces_the_originals_for_its_days(indexed):
    assert of("year-revised", "year", type="budget") == {2020: 500}
    assert of("quarter-revised", "quarter", type="budget") == {
        "2020-Q1": 120,
        "2020-Q2": 91,
        "2020-Q3": 92,
        "2020-Q4": 92,
    }
    found = one("activity", "iati_identifier:quarter-revised")
    assert found["activity_aggregation_budget_value"] == pytest.approx(395)
    assert (found["budget_value"], found["budget.replaced-share"]) == ([366, 120], [91 / 366, None])


def test_the_reporter_stands_in_only_for_an_omitted_party(indexed):
    assert of("omitted", "provider_org") == {"XM-T": 1204, UNSPECIFIED: 30}
    assert of("omitted", "receiver_org") == {"XM-P": 1000, UNSPECIFIED: 234}
    [row] = totals(type="1", receiver_org="XM-T", group_by="provider_org,receiver_org")["rows"]
    assert (row["provider_org"], row["receiver_org_name"], row["value"]) == ("Friends", "Test agency", 5000)


def test_a_generic_reference_goes_by_name(indexed):
    assert of("generic", "receiver_org") == {"Ministry of Roads": 1, "Ministry of Health": 99, "XM-A-1": 10}
    assert totals(receiver_org="xm-a  -\u200b 1")["total"] == 10


def test_without_a_flag_the_sector_says_what_is_humanitarian(indexed):
    assert of("relief", "humanitarian") == {True: 30, False: 70}
    assert of("relief", "humanitarian", type="budget") == {True: pytest.approx(3), False: pytest.approx(7)}
    assert of("denied", "humanitarian") == {False: 100}
    assert identifiers("any_humanitarian:true", "transaction") == ["relief"]


def test_a_link_holds_despite_white_space_and_invisible_characters(indexed):
    assert totals(type="budget", q="iati_identifier:(child OR linked*)")["total"] == 100
    assert identifiers('iati_identifier:"Linked 2020"') == ["linked\n   2020"]
    assert identifiers('related_activity_ref:"linked  2020"') == ["child"]
    assert identifiers('transaction_receiver_org_ref:"XM-A-1"', "transaction") == ["generic", "generic"]


@pytest.mark.parametrize(("written", "code"), [("10", "10"), ("Multilateral", "40"), ("INGO", "21"), ("99", None)])
def test_a_reporters_type_may_be_given_by_name(written, code):
    assert reporter_type({"reporting_org_type": written}) == code


def test_a_letter_o_in_an_aid_type_is_a_zero(indexed):
    assert of("half", "aid_type") == {"C01": 100}


def test_identifiers_that_differ_in_more_than_spacing_stay_apart():
    assert identity_of("XM-71\n- 2020") == identity_of("\ufeffxm-71-\u00a02020")
    assert identity_of("XM-1 2") != identity_of("XM-12")


@pytest.mark.parametrize("text", ["N/A", "Congo", "Korea", "XX", ";", "Kenya, coast", "57"])
def test_text_without_one_meaning_is_no_place(text):
    assert places_meant(text, {}) == [UNSPECIFIED]


def test_imported_codelists_add_codes_and_the_names_of_regions():
    imported = {"Sector": {"12299": "New"}, "Region": {"1036": "New", "298": "Africa, regional"}}
    assert [sector_meant("12299", lists) for lists in ({}, imported)] == [UNSPECIFIED, "12299"]
    assert places_meant("1036;AFRICA, REGIONAL", imported) == ["1036", "298"]


def test_the_built_in_codes_are_the_standards(shared):
    lists, _ = codelists.fetch(str(shared / "iati" / "standard" / "codelists"))
    for code in (*lists["Sector"], *lists["SectorCategory"]):
        assert sector_meant(code, {}) == code
    for code in (*lists["Country"], *lists["Region"]):
        assert places_meant(code, {}) == [code]


@pytest.mark.parametrize(
    "reference",
    ["12000", "XM-DAC-21000", "19999", "11001", "62009", "41300", "Excluded", "n/a", "0", ";", "No identifier", "TBC"],
)
def test_generic_references(reference):
    assert (organisation_key(reference, "Water  Board"), organisation_key(reference, "nan")) == ("Water Board", "")


@pytest.mark.parametrize("reference", ["44000", "41122", "21016", "51001", "SE-0", "NO-BRC-977538319", "USAID", "EU"])
def test_identifying_references(reference):
    assert organisation_key(reference.lower(), "Name") == reference


DAYS_OF_JANUARY = st.lists(st.integers(1, 31), min_size=2, max_size=2).map(sorted)


@given(DAYS_OF_JANUARY, st.lists(DAYS_OF_JANUARY, max_size=3))
def test_the_replaced_share_is_that_of_the_revised_days(original, revisions):
    def written(days, kind):
        return budget(1, *(f"2020-01-{day:02}" for day in days), kind=kind)

    [(record, _)] = read(iati(activity("A", written(original, 1) + "".join(written(days, 2) for days in revisions))))
    budgets.mark_replaced(record)
    marked = record["_"]["budget"][0]
    days = range(original[0], original[1] + 1)
    revised = [day for day in days if any(first <= day <= last for first, last in revisions)]
    assert marked.get(budgets.REPLACED_SHARE, float(marked[budgets.REPLACED])) == len(revised) / len(days)
