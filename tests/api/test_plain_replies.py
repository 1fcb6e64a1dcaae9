"""Replies that cannot mislead: mistaken parameters, unknown fields, and lists in a table."""

import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iaticloud.api.mistaken_parameters import refuse_mistaken
from iaticloud.api.protocol.parameters import Parameters
from iaticloud.api.query.fields import public_cores
from iaticloud.api.reference import guide
from iaticloud.exports.cells import as_text
from tests.api import sample

PARTNERS = ("Water | Sanitation Unit", "Ends in \\", "Partner")


@pytest.fixture(scope="module")
def api(indexed, tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "awkward.xml"
    partners = "".join(
        f'<participating-org ref="XM-{number}" role="1"><narrative>{name}</narrative></participating-org>'
        for number, name in enumerate(PARTNERS)
    )
    body = partners + sample.transaction(3, "2020-03-01", 1500) + sample.transaction(3, "2020-03-01", 0.25)
    path.write_text(sample.file_of(sample.activity("XM-A-1", "Either | or", 'a\\"b \\', "2020-01-01", body)))
    return indexed(path)


def split(cell):
    """As docs/querying.md describes it."""
    items = [""]
    for slashes, other in re.findall(r"(\\*)\||(\\+|[^\\|]+)", cell):
        items[-1] += other + slashes[: len(slashes) // 2]
        if len(slashes) % 2:
            items[-1] += "|"
        elif not other:
            items.append("")
    return items


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("recipient-country=MW", "fq=recipient_country_code:MW"),
        ("recipient_country_code=MW", "fq=recipient"),
        ("sector.code=11220", ":11220"),
        ("Reporting-Org=XM-A", "fq=reporting_org_ref:XM-A"),
        ("country=MW", "of the flow core"),
        ("row=5", "mean rows?"),
        ("ROWS=5", "mean rows?"),
        ("srot=id asc", "mean sort?"),
        ("Q=water", "mean q?"),
        ("fq[]=water", "mean fq?"),
        ("fq2=water", "mean fq?"),
        ("limit=5", "mean rows?"),
        ("facet_field=id", "mean facet.field?"),
        ("facet.feild=id", "mean facet.field?"),
        ("f.id.facet.limt=1", "mean f.id.facet.limit?"),
        ("cursormark=*", "mean cursorMark?"),
        ("duplicate=all", ""),
    ],
)
def test_a_mistaken_parameter_is_refused_with_advice(api, query, advice):
    message = api.refusal(query)
    assert f"no parameter {query.partition('=')[0]}." in message and advice in message


@pytest.mark.parametrize(
    "query",
    [
        "format=json&_=1700000000&t=1&ts=1&cb=1&api_key=a&utm_source=b&version=2.2&facet.method=enum",
        "q={!v=$query}&query=*:*",
        "json.facet={a:{type:query,domain:{filter:{param:sector}}}}&sector=*:*",
        "json.facet.sort=sum(hierarchy)&f.id.facet.limit=1&f.id.facet.method=fc&sector=",
    ],
)
def test_other_parameters_pass(api, query):
    assert len(api.hits(query)) == 1


def test_every_parameter_of_the_guide_passes():
    refuse_mistaken(public_cores()["flow"], Parameters((each.name, "1") for each in guide.select_parameters()))


def test_unknown_names_in_fl_are_named(api):
    query = "fl=iati_identifier,titel,x:gone,nothing_*,sector*,pa\u00eds"
    assert api.json(query)["responseHeader"]["unknownFields"] == ["titel", "gone", "nothing_*", "pa\u00eds"]
    assert api.get(f"{query}&wt=csv")["X-Unknown-Fields"] == "titel, gone, nothing_*, pa%C3%ADs"
    assert len(api.get("fl=id," + ",".join(f"a{number}" for number in range(3000)))["X-Unknown-Fields"]) < 2000
    for query in ("", "fl=*,score", "wt=xslt&tr=activity-csv.xsl"):
        assert "X-Unknown-Fields" not in api.get(query)


def test_a_list_in_a_table_can_be_split_again(api):
    query = "fl=participating_org_ref,participating_org_narrative,title_narrative,description_narrative"
    in_csv = api.csv(f"{query}&wt=csv")[1]
    assert list(map(split, in_csv)) == [["XM-0", "XM-1", "XM-2"], list(PARTNERS), ["Either | or"], ['a\\"b \\']]
    assert in_csv[1:] == ["Water \\| Sanitation Unit|Ends in \\\\|Partner", "Either \\| or", 'a\\"b \\']
    assert list(list(openpyxl.load_workbook(io.BytesIO(api.body(f"{query}&wt=xlsx")))["Data"].values)[1]) == in_csv
    assert api.csv(f"{query}&wt=csv&csv.mv.escape=")[1][1] == "|".join(PARTNERS)
    assert api.csv(f"{query}&wt=csv&csv.mv.separator=t")[1][2] == "Ei\\ther | or"
    escaped = api.csv(f"{query}&wt=csv&csv.mv.separator=;&csv.mv.escape=\\")[1]
    assert escaped[:2] == ["XM-0;XM-1;XM-2", "Water | Sanitation Unit;Ends in \\\\;Partner"]
    assert api.csv(f"{query}&wt=csv&csv.mv.escape=~")[1][2] == "Either ~| or"
    assert api.csv(f"{query}&wt=csv&csv.mv.encapsulator='")[1][1:3] == [
        "'Water | Sanitation Unit'|Ends in \\|Partner",
        "'Either | or'",
    ]


@given(st.lists(st.text("a|\\ ", max_size=5), min_size=1, max_size=4))
def test_any_list_can_be_split_again(items):
    assert split(as_text(items)) == items


def test_whole_amounts_have_no_decimals(api):
    assert api.csv("wt=csv&fl=transaction_value")[1] == ["1500|0.25"]
    assert sorted(api.csv("wt=csv&fl=transaction_value", "transaction")[1:]) == [["0.25"], ["1500"]]
