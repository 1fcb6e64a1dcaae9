"""The queries that the official Datastore's clients send, on real files, against answers read from the XML."""

import csv
import json
import re
import zipfile
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest
from lxml import etree

from tests.direct_indexing.support import activity, budget, iati, transaction, write

FILES = ("dfid/dfid-bi.xml", "dfid/dfid-br.xml", "worldbank/world-bank-2024.xml")
PLACE = "<location><point><pos>1.5 36</pos></point></location>"
PAID = transaction(5, day="2019-01-01") + transaction(
    6, day="2024-01-01", body='<provider-org provider-activity-id="GB-1-203166-103"/><recipient-country code="ML"/>'
)
SECTORS = '<sector code="11130"/><sector code="000811" vocabulary="99"/><activity-date type="1" iso-date="2022-01-01"/>'
# So that each query has something to find: an identifier, its reporter and its country.
WANTED = {
    "GB-1-203166": ("GB-GOV-7", "KE"),
    "GB-1-203166-103": ("XM-DAC-41140", "SD"),
    "GB-GOV-1-300482": ("XI-IATI-IADB", "ZA"),
    "44000-X": ("44000", "PH"),
}
INVENTED = [
    activity(
        identifier,
        f'<recipient-country code="{country}"/>{SECTORS}{PLACE}{budget(9)}{PAID}',
        title="Freshwater and water skills",
        reporter=f'ref="{reporter}" type="22"',
    )
    for identifier, (reporter, country) in WANTED.items()
]


def has(element, path, *values):
    return not {str(found).strip() for found in element.xpath(path)}.isdisjoint(values)


def reported_by(reference):
    return lambda each: has(each, "ancestor-or-self::iati-activity/reporting-org/@ref", reference)


def identified(*identifiers):
    return lambda each: has(each, "iati-identifier/text()", *identifiers)


def going_to(*countries):
    return lambda each: has(each, "ancestor-or-self::iati-activity/recipient-country/@code", *countries)


def says(pattern, path):
    return lambda each: re.search(pattern, " ".join(each.xpath(path)), re.IGNORECASE)


def since(day, path):
    return lambda each: any(found >= day for found in each.xpath(path))


def is_in_box(each):
    points = [[*map(float, position.split())] for position in each.xpath("location/point/pos/text()")]
    return any(-5 <= latitude <= 5 and 33 <= longitude <= 42 for latitude, longitude in points)


def is_spending(each):
    return has(each, "transaction-type/@code", "3", "4")


ANY_COUNTRY = "ancestor-or-self::iati-activity//recipient-country/@code"
CONDITIONS = {
    "d01": [says(r"\bwaters?\b", ".//narrative/text()")],
    "d02": [going_to("KE")],
    "d03": [is_in_box],
    "d04": [identified("GB-1-203166")],
    "d05": [says(r"\bwaters?\b", ".//narrative/text() | ../*[not(self::transaction)]//narrative/text()")],
    "d06": [reported_by("GB-GOV-7")],
    "d07": [reported_by("GB-GOV-7")],
    **{name: [] for name in ("d08", "d09", "d10", "d14", "d19")},
    "d11": [reported_by("GB-GOV-1")],
    "d12": [identified("GB-GOV-1-300482", "GB-GOV-1-300405")],
    "d13": [
        lambda each: has(each, "sector/@code", "11130", "11230") or has(each, "transaction/sector/@code", "11130"),
        lambda each: has(each, ANY_COUNTRY, "UG", "KE"),
        since("2021", "activity-date/@iso-date"),
    ],
    "d15": [identified("GB-1-203166")],
    "d16": [identified("GB-GOV-1-201880,GB-GOV-1-300124")],
    "d17": [lambda each: has(each, "provider-org/@provider-activity-id", "GB-1-203166-103")],
    "d18": [lambda each: has(each, "../reporting-org/@type", "22"), lambda each: has(each, ANY_COUNTRY, "PH")],
    "d20": [going_to("ZA"), says(r"\b(youth|skills|education|employment|digital)\b", "title/narrative/text()")],
    "d21": [says("water", "title/narrative/text()")],
    "d22": [going_to("KE")],
    "d23": [identified("GB-1-203166")],
    "d24": [reported_by("XM-DAC-41140")],
    "d25": [going_to("SD"), since("2018", "transaction/transaction-date/@iso-date")],
    "d26": [reported_by("XI-IATI-IADB")],
    "d27": [going_to("KE")],
    "d28": [lambda each: has(each, "recipient-country/@code", "ML"), is_spending],
    "d29": [reported_by("44000"), is_spending, lambda each: has(each, "../sector/@code", "000081", "000811", "000812")],
    "d30": [going_to("SD"), lambda each: "2018" <= each.find("value").get("value-date") <= "2023-01-01"],
}


class Clients:
    def __init__(self, client, urls, paths):
        self.client, self.urls = client, urls
        self.activities = [each for path in paths for each in etree.parse(path).iterfind("iati-activity")]

    def get(self, name, handler="", **changed):
        """The client's own request, or the same with another handler or some other parameters."""
        url = urlsplit(self.urls[name])
        path = f"{url.path.rpartition('/')[0]}/{handler}" if handler else url.path
        response = self.client.get(path, dict(parse_qsl(url.query)) | changed)
        body = response.getvalue()
        assert response.status_code == 200, body
        return body

    def expected(self, name):
        collection = self.urls[name].split("/")[4]
        path = "." if collection == "activity" else collection
        elements = [element for each in self.activities for element in each.iterfind(path)]
        return [each for each in elements if all(condition(each) for condition in CONDITIONS[name])]


@pytest.fixture(scope="module")
def clients(shared, indexed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    with zipfile.ZipFile(shared / "iati" / "corpus.zip") as archive:
        paths = [archive.extract(name, folder) for name in FILES]
    paths += write(folder, {"invented/wanted": iati(*INVENTED)})
    with (shared / "datastore" / "client_queries.tsv").open() as file:
        urls = {row["id"]: row["url"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    assert urls.keys() == CONDITIONS.keys()
    return Clients(indexed(*paths).client, urls, paths)


@pytest.mark.parametrize("name", sorted(CONDITIONS))
def test_a_query_is_answered_with_what_the_xml_holds(clients, name):
    assert clients.get(name)
    handler = "" if "/search?" in clients.urls[name] else "select"
    reply = json.loads(clients.get(name, handler, wt="json", fl="iati_identifier", rows=100_000, hl="false", start=0))
    found = Counter(document["iati_identifier"] for document in reply["response"]["docs"])
    path = "string(ancestor-or-self::iati-activity/iati-identifier)"
    assert found == Counter(each.xpath(path).strip() for each in clients.expected(name))
    assert found or name == "d16"


def test_replies_have_the_shapes_that_clients_read(clients, shared):
    flat = json.loads(clients.get("d08"))["facet_counts"]["facet_fields"]["recipient_country_code"]
    countries = Counter(code for each in clients.activities for code in set(each.xpath("recipient-country/@code")))
    assert dict(zip(flat[::2], flat[1::2], strict=True)) == countries
    assert all(json.loads(clients.get("d01"))["highlighting"].values())
    [document] = json.loads(clients.get("d15"))["response"]["docs"]
    assert document["iati_json"]["iati-activity"][0]["iati-identifier"] == [{"text()": "GB-1-203166"}]
    assert etree.fromstring(clients.get("d24")).xpath("*/iati-identifier/text()") == ["GB-1-203166-103"]
    assert json.loads(clients.get("d06"))["nextCursorMark"] != "*"
    defaults = json.loads((shared / "datastore" / "datastore_default_fl.json").read_text())
    for collection, handlers in defaults.items():
        for handler, names in handlers.items():
            header = clients.client.get(f"/datastore/{collection}/{handler}?q=*:*&wt=csv&rows=0").getvalue()
            assert header.decode().strip().split(",") == names
