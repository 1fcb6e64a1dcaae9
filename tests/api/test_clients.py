"""The queries that IATI.cloud's clients send, on real files, against answers read from the XML."""

import csv
import json
import zipfile
from collections import Counter, defaultdict

import pytest
from lxml import etree

FILES = ("dfid/dfid-ba.xml", "dfid/dfid-bi.xml", "finland_mfa/finland_mfa-2021.xml", "iom/iom-org.xml")
CASES = ("ref-case.xml", "csv-comma-id.xml")
UK = "GB-GOV-1"


class Activity:
    def __init__(self, element):
        self.element = element
        self.id = element.findtext("iati-identifier").strip()
        self.org = element.find("reporting-org").get("ref")
        self.hierarchy = int(element.get("hierarchy", 1))
        self.status = element.find("activity-status").get("code")
        self.countries = self.all("recipient-country/@code")
        self.transactions = [
            (each.find("transaction-type").get("code"), float(each.findtext("value")))
            for each in element.iterfind("transaction")
        ]

    def all(self, path):
        return [str(value).strip() for value in self.element.xpath(path)]

    def numbers(self, path):
        return [float(value) for value in self.all(path)]

    def has_uk_partner(self):
        return any(ref.upper().startswith("GB-GOV-") for ref in self.all("participating-org/@ref"))


class Clients:
    def __init__(self, api, queries, roots):
        self.api, self.queries, self.roots = api, queries, roots
        self.every = [Activity(element) for root in roots for element in root.iter("iati-activity")]
        self.uk = [each for each in self.every if each.org == UK]
        self.finnish = [each for each in self.every if each.org == "FI-3"]
        # The programme with the most transactions stands in for the one that the clients name.
        self.programme = max(
            (each for each in self.uk if each.hierarchy == 1),
            key=lambda parent: sum(len(each.transactions) for each in self.family(parent)),
        )

    def family(self, parent=None):
        return [each for each in self.every if each.id.startswith((parent or self.programme).id)]

    def adapted(self, name, *more):
        core, query = self.queries[name]
        swaps = [("GB-GOV-1-300978", self.programme.id), (":BD", ":BI"), ('"BD"', '"BI"'), *more]
        for old, new in swaps:
            query = query.replace(old, new)
        return query, core

    def json(self, name, *more):
        return self.api.json(*self.adapted(name, *more))

    def docs(self, name, *more):
        return self.json(name, *more)["response"]["docs"]

    def check(self, name, expected, *more):
        """The query finds these activities, and no others."""
        query, core = self.adapted(name, *more)
        assert expected
        assert self.api.hits("wt=json&rows=9999&" + query, core) == sorted(each.id for each in expected)


@pytest.fixture(scope="module")
def clients(shared, indexed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    with zipfile.ZipFile(shared / "iati" / "corpus.zip") as archive:
        archive.extractall(folder, FILES)
    paths = [*(folder / name for name in FILES), *(shared / "cases" / name for name in CASES)]
    with (shared / "clients" / "client_queries.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    queries = {row["id"]: (row["core"], row["query_string"]) for row in rows}
    return Clients(indexed(*paths), queries, [etree.parse(path).getroot() for path in paths])


def counts(flat):
    return dict(zip(flat[::2], flat[1::2], strict=True))


def test_every_query_is_answered(clients):
    statuses = {name: clients.api.get(query, core).status_code for name, (core, query) in clients.queries.items()}
    assert len(statuses) == 56 and set(statuses.values()) == {200}, statuses


def test_the_queries_find_the_right_activities(clients):
    uk, programme = clients.uk, clients.programme
    clients.check("q01", [each for each in uk if (each.hierarchy, each.status) == (1, "2")])
    clients.check("q06", [each for each in uk if "BI" in each.countries])
    clients.check("q09", [programme])
    clients.check("q22", [each for each in uk if "BI" in each.countries], ("hierarchy:1", "hierarchy:*"))
    clients.check("q25", [programme, clients.family()[1]], (programme.id + "-408", clients.family()[1].id))
    clients.check("q26", [each for each in clients.every if programme.id in each.all(LINKS)])
    clients.check("q45", [each for each in clients.every if max(each.numbers("budget/value/text()") or [0]) > 1e6])
    clients.check("q47", clients.every)
    clients.check("q50", [each for each in clients.every if UK in each.all("participating-org/@ref")])
    clients.check("q54", [each for each in uk if "BA" in each.countries], ("(PK)", "(BA)"))
    clients.check("q56", clients.every)


LINKS = "related-activity/@ref | participating-org/@activity-id | transaction/*/@*[contains(name(), 'activity-id')]"


def test_budgets_stay_paired_with_their_dates(clients):
    found = clients.docs("q02", ("2024-04-01", "2000-01-01"))
    expected = {each.id: each for each in clients.uk if each.has_uk_partner() and each.all("budget/value")}
    assert found and {document["iati_identifier"] for document in found} == expected.keys()
    for document in found:
        activity = expected[document["iati_identifier"]]
        assert document["budget_value"] == activity.numbers("budget/value/text()")
        starts = [moment[:10] for moment in document["budget_period_start_iso_date"]]
        assert starts == activity.all("budget/period-start/@iso-date")


def test_budgets_are_summed_by_country(clients):
    expected = defaultdict(float)
    for each in clients.uk:
        for country in each.countries if each.has_uk_partner() and each.all("budget/value") else ():
            expected[country] += sum(each.numbers("budget/value/text()"))
    buckets = clients.json("q08", ("2024-04-01", "2000-01-01"))["facets"]["items"]["buckets"]
    assert {bucket["val"]: bucket["value"] for bucket in buckets} == pytest.approx(dict(expected))
    assert "Burundi" in [bucket["name"]["buckets"][0]["val"] for bucket in buckets]


def test_transactions_come_as_json_and_as_paired_lists(clients):
    family = {each.id: each for each in clients.family()}
    found = clients.docs("q11")
    assert {document["iati-identifier"] for document in found} == {
        key for key, each in family.items() if {"3", "4", "8"} & {kind for kind, _ in each.transactions}
    }
    for document in found:
        activity, listed = family[document["iati-identifier"]], list(map(json.loads, document["json.transaction"]))
        assert [(str(each["transaction-type"]["code"]), each["value"]) for each in listed] == activity.transactions
        days = [each["transaction-date"]["iso-date"][:10] for each in listed]
        assert days == activity.all("transaction/transaction-date/@iso-date")
    paired = [
        pair
        for document in clients.docs("q12")
        for pair in zip(document.get("transaction_type", []), document.get("transaction_value", []), strict=True)
    ]
    assert Counter(paired) == Counter(pair for each in family.values() for pair in each.transactions)


def test_one_activitys_organisations_and_documents(clients):
    [found] = clients.docs("q13")
    assert found["participating_org_role"] == clients.programme.all("participating-org/@role")
    documented = max(clients.uk, key=lambda each: len(each.all("document-link/@url")))
    [found] = clients.docs("q10", (clients.programme.id, documented.id))
    assert found["document_link_url"] == documented.all("document-link/@url")


def test_the_site_search_ranks_and_highlights(clients):
    reply = clients.json("q16", ("girls education", "Burundi health"), ("rows=20", "rows=99"))
    expected = {each.id for each in clients.uk if each.hierarchy == 1 and {"burundi", "health"} <= searched_words(each)}
    assert expected and {document["iati_identifier"] for document in reply["response"]["docs"]} == expected
    for document in reply["response"]["docs"]:
        assert "<em>health</em>" in str(reply["highlighting"][document["id"]]).lower()


SEARCHED = "(title|description|participating-org|document-link/title|transaction/description)/narrative/text()"
BLANKS = str.maketrans(dict.fromkeys(".,;:()-/'’", " "))


def searched_words(activity):
    words = set(" ".join(activity.all(SEARCHED)).lower().translate(BLANKS).split())
    if "BI" in activity.countries:
        words.add("burundi")  # the country's name is among the fields
    return words


def test_the_data_quality_tool_gets_numbers_in_its_json(clients):
    found = clients.docs("q23", ("2024-01-01", "2000-01-01"), ("hierarchy:1", "hierarchy:2"))
    expected = {each.id: each for each in clients.uk}
    assert found
    for document in found:
        activity = expected[document["iati-identifier"]]
        budgets = [json.loads(each)["value"] for each in document.get("json.budget", [])]
        assert budgets == activity.numbers("budget/value/text()")
        roles = [json.loads(each)["role"] for each in document["json.participating-org"]]
        assert roles == activity.numbers("participating-org/@role")


def test_facets_and_groups_on_references_are_lower_case(clients):
    facet = clients.json("q19", ("hierarchy:1", "hierarchy:2"))["facet_counts"]["facet_fields"]["reporting_org_ref"]
    assert counts(facet) == {"gb-gov-1": sum("BI" in each.countries and each.hierarchy == 2 for each in clients.uk)}
    by_org = Counter(each.org.lower() for each in clients.every)
    for name in ("q40", "q44"):
        groups = clients.json(name)["grouped"]["reporting_org_ref"]["groups"]
        assert {group["groupValue"]: group["doclist"]["numFound"] for group in groups} == by_org
    buckets = clients.json("q41")["facets"]["iati_orgs"]["buckets"]
    assert {each["val"]: (each["count"], each["latest_iati_version"]) for each in buckets} == {
        org: (count, "2.03") for org, count in by_org.items()
    }


@pytest.mark.parametrize(
    ("name", "path", "values"),
    [
        ("q42", "participating-org/@ref", lambda refs: {ref.lower() for ref in refs if "gb-gov" in ref.lower()}),
        ("q43", "transaction/provider-org/narrative/text()", set),
    ],
)
def test_pivots_count_whole_values(clients, name, path, values):
    [items] = clients.json(name)["facet_counts"]["facet_pivot"].values()
    expected = Counter(value for each in clients.every for value in values(each.all(path)))
    assert expected and {item["value"]: item["count"] for item in items} == expected


def test_a_publishers_disbursements_are_summed(clients):
    swaps = (("FI-3", UK), ("2015-01-01", "1990-01-01"))
    paid = {each.id: sum(value for kind, value in each.transactions if kind == "3") for each in clients.uk}
    by_country = defaultdict(float)
    for each in clients.uk:
        for country in each.countries if "3" in dict(each.transactions) else ():
            by_country[country] += paid[each.id]
    buckets = clients.json("q27", *swaps)["facets"]["items"]["buckets"]
    assert {bucket["val"]: bucket["sum"] for bucket in buckets} == pytest.approx(dict(by_country))
    assert clients.json("q28", *swaps)["facets"]["total"]["sum"] == pytest.approx(sum(paid.values()))
    assert sum(row["transaction_value"] for row in clients.docs("q29", *swaps, ("(2 3)", "3"))) == pytest.approx(
        sum(paid.values())
    )
    titles = {each.id.lower(): (each.all("title/narrative/text()")[0], paid[each.id]) for each in clients.uk}
    for bucket in clients.json("q30", *swaps)["facets"]["items"]["buckets"]:
        title, total = titles[bucket["val"]]
        assert bucket["name"]["buckets"][0]["val"].split() == title.split()
        assert bucket["disbursed"].get("value", 0) == pytest.approx(total)


def test_sectors_are_counted(clients):
    buckets = clients.json("q33")["facets"]["items"]["buckets"]
    spending = [each for each in clients.finnish if each.transactions]
    assert buckets and {bucket["val"]: bucket["count"] for bucket in buckets} == Counter(
        code for each in spending for code in set(each.all("sector/@code"))
    )


def test_an_organisations_expenditure(clients):
    [organisation] = clients.roots[3].iter("iati-organisation")
    [found] = clients.docs("q36", ("FI-3", organisation.findtext("organisation-identifier").strip()))
    values = [float(value) for value in organisation.xpath("total-expenditure/value/text()")]
    assert values and found["organisation_total_expenditure_value"] == values


def test_the_csv_downloads_hold_every_row(clients):
    heading, *rows = clients.api.csv(*clients.adapted("q46"))
    columns = [heading.index(name) for name in ("iati_identifier", "transaction_type", "transaction_value")]
    assert Counter((row[columns[0]], row[columns[1]], float(row[columns[2]])) for row in rows) == Counter(
        (each.id, *pair) for each in clients.every for pair in each.transactions
    )
    assert len(clients.api.csv(*clients.adapted("q21"))) - 1 == len(clients.uk)
    in_burundi = sum(len(each.transactions) for each in clients.every if "BI" in each.countries)
    assert len(clients.api.csv(*clients.adapted("q48", ("(NG)", "(BI)")))) - 1 == in_burundi
    [exported] = etree.fromstring(clients.api.body(*clients.adapted("q52", ("DE-1-198365595", clients.programme.id))))
    assert etree.tostring(exported, method="c14n") == etree.tostring(clients.programme.element, method="c14n")


def test_the_case_of_references(clients):
    api = clients.api
    assert api.hits("q=participating_org_ref:XM-EX-P1") == ["XM-EX-23", "XM-EX-23-B"]
    assert api.hits("q=participating_org_ref:xm-ex-p1") == ["XM-EX-23", "XM-EX-23-B"]
    assert [len(api.hits(f"q=iati_identifier:{text}")) for text in ("xm-ex-23", "XM-EX-23*", "XM-EX-23-*")] == [1, 3, 1]
    facet = api.json("facet.field=participating_org_ref&facet.prefix=xm-ex-p")["facet_counts"]["facet_fields"]
    assert counts(facet["participating_org_ref"]) == {"xm-ex-p1": 2, "xm-ex-p10": 1}


def test_the_case_of_a_comma_in_an_identifier(clients):
    heading, row = clients.api.csv("q=iati_identifier:XM-EX-16*&wt=csv")
    found = dict(zip(heading, row, strict=True))
    assert found["iati_identifier"] == "XM-EX-16, Health and Water"
    assert found["title_narrative"] == 'Wells, "phase 2"\nCôte nord'
