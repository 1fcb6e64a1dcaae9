"""An activity's chain, through the API and on its page."""

from pathlib import Path

import pytest
from lxml import html

from direct_indexing.chains.building import Extent, chain_of
from tests.direct_indexing.support import activity, iati, index_paths, transaction, write


def party(role, organisation, linked):
    named = f' {role}-activity-id="{linked}"' if linked else ""
    return f'<{role}-org ref="{organisation}"{named}/>'


def pays(value, organisation, linked="", **options):
    return transaction(value, body=party("receiver", organisation, linked), **options)


def gets(value, organisation, linked=""):
    return transaction(value, kind=1, body=party("provider", organisation, linked))


def of(organisation, identifier, *transactions, title="Wells"):
    return activity(identifier, "".join(transactions), title=title, reporter=f'ref="{organisation}"')


@pytest.fixture(scope="module", autouse=True)
def folder(reset, tmp_path_factory):
    reset()
    files = {
        "donor/a": iati(
            of(
                "XM-D",
                "D",
                pays(100, "XM-F", "f "),
                pays(500, "XM-F", "F", kind=2),
                pays(9, "XM-F", "F", currency="XAF"),
            )
        ),
        "fund/a": iati(
            of(
                "XM-F",
                "F",
                *(gets(95, "XM-D", "D"), gets(7, "XM-G")),
                *(pays(60, "XM-N"), pays(5, "XM-P"), pays(3, "XM-Q", "GONE"), transaction(1, kind=4)),
            )
        ),
        "ngo/a": iati(
            of("XM-N", "N1", gets(10, "XM-F", "F"), title="&lt;script&gt;"), of("XM-N", "N2", gets(30, "XM-F", "F"))
        ),
        "ring/a": iati(of("XM-R", "R1", pays(1, "XM-R", "R2")), of("XM-R", "R2", pays(2, "XM-R", "R1"))),
    }
    folder = tmp_path_factory.mktemp("chains")
    index_paths(*write(folder, files))
    return folder


def links(client, **parameters):
    return {
        (link["from"], link["to"]): (
            link["declared_by"],
            *(report and report["paid"] for report in (link["payer_reports"], link["receiver_reports"])),
        )
        for link in client.get("/api/v2/chain", parameters).json()["links"]
    }


def test_each_link_has_what_both_sides_report(client):
    assert links(client, id="f") == {
        ("D", "F"): ("both", 100, 95),
        ("provider:XM-G", "F"): ("receiver", None, 7),
        # The payer names only their organisation, so they share its 60.
        ("F", "N1"): ("receiver", 15, 10),
        ("F", "N2"): ("receiver", 45, 30),
        ("F", "GONE"): ("payer", 3, None),
        ("F", "receiver:XM-P"): ("payer", 5, None),
    }


def test_nodes_say_what_they_are(client):
    chain = client.get("/api/v2/chain", {"id": "D"}).json()
    kinds = {node["id"]: (node["kind"], node["level"], node["organisation"]) for node in chain["nodes"]}
    assert kinds["F"] == ("activity", 1, "XM-F")
    assert (kinds["GONE"], kinds["receiver:XM-P"]) == (("missing", 2, "XM-Q"), ("partner", 2, "XM-P"))
    assert chain["links"][0]["payer_reports"] == {"paid": 100, "committed": 500, "unconverted_values": 1}


def test_a_link_is_the_same_from_wherever_it_is_reached(client):
    assert links(client, id="N1", direction="up", depth=1) == {("F", "N1"): ("receiver", 15, 10)}
    assert links(client, id="N1", direction="down") == {}


def test_a_ring_ends(client):
    assert links(client, id="R1") == {("R1", "R2"): ("payer", 1, None), ("R2", "R1"): ("payer", 2, None)}


def test_a_cut_chain_counts_what_is_left():
    assert chain_of("D", "USD", Extent(depth=1))["left_out"]["activities"] == 3
    cut = chain_of("D", "USD", Extent(most_nodes=3))
    assert cut["left_out"]["activities"] == 2
    assert {link[end] for link in cut["links"] for end in ("from", "to")} == {node["id"] for node in cut["nodes"]}


@pytest.mark.parametrize(
    ("parameters", "status"),
    [("", 400), ("id=D&direction=left", 400), ("id=D&depth=-1", 400), ("id=D&currency=XXX", 400), ("id=%00", 404)],
)
def test_a_mistake_is_refused(client, parameters, status):
    assert client.get(f"/api/v2/chain?{parameters}").status_code == status


def test_the_page_draws_the_chain_and_lists_it(client):
    page = html.fromstring(client.get("/activity/F").content)
    drawing = page.find_class("broad")[0]
    assert (len(drawing.xpath(".//rect")), len(drawing.find_class("line"))) == (7, 6)
    assert "<script>" in drawing.text_content() and not page.xpath("//script")
    assert len(page.xpath("//*[@id='links']//tbody/tr")) == 6


def test_links_follow_updates(client, folder):
    index_paths(*write(folder, {"ngo/a": iati(of("XM-N", "N1", gets(10, "XM-F", "F")), of("XM-N", "N2"))}))
    found = links(client, id="F", direction="down")
    assert found["F", "N1"] == ("receiver", 60, 10) and ("F", "N2") not in found


def test_the_example_data_has_a_chain(client):
    index_paths(Path(__file__).parents[2] / "examples" / "iati")
    assert links(client, id="XM-EXAMPLE-2-KE")["XM-EXAMPLE-1-WASH-KE", "XM-EXAMPLE-2-KE"][0] == "both"
