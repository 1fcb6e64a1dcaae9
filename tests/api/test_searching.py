import json

import pytest

from iaticloud.search import get_solr
from tests.api.sample import A1, A2, A10, B1, C1, VISIBLE, days_ago

START = "activity-date.start-actual"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('q="data science"', [A1]),
        ("q=title_narrative:data*", [A1, A2, A10]),
        ("q=dat?", [A1, A2, B1]),
        ("q=data~1", [A1, A2, B1]),
        ('q="science data"~5', [A1, A2]),
        ('q="science data"~2', [A1]),
        ("q=data AND science", [A1, A2]),
        ("q=clinics OR palms", [A10, B1]),
        ("q=data NOT water", [A2]),
        ([("q", "data && !water")], [A2]),
        ("q=+data -water", [A2]),
        ("q=data water&q.op=AND", [A1]),
        ("q={!q.op=AND}data water", [A1]),
        ("q=data AND (-water)", [A2]),
        ("q=title.narrative:(water OR clinics)", [A1, A10]),
        ("q=water&df=title.narrative", [A1]),
        ("q=cote", [B1]),
        ("q=data-science", [A1]),
        ("q=XM-A-10", [A10]),
        ("q=title_narrative:data-sci*", [A1, A2]),
        ("q=title_narrative:*OPEN-AND-trust*", [A2]),
        (r"q=title_narrative:*old\ road*", [C1]),
        ("defType=edismax&qf=iati_identifier title_narrative&q=xm-a-1-*", [A2]),
        ("defType=edismax&qf=title_narrative&q=data-science (", [A1]),
        ("defType=edismax&qf=title_narrative&q=data and water&lowercaseOperators=true", [A1]),
        (f"fq={START}:[2020-01-15T03:00:00+03:00 TO 2022-06-01T01:00:00+02:00]", [A1]),
        (f'fq={START}:["2020-01-15 00:01" TO 2022-06-01T00:00Z]', [A2]),
        (
            "q=clinics&hl=on&hl.maxAnalyzedChars=-1&json.facet={a:{terms:{field:id,offset:null}}}&sort=_docid_ asc",
            [A10],
        ),
        ("q=title_narrative:/clini.s/", [A10]),
        ("fq=transaction_value:[10 TO 100]", [A1, A10]),
        ("fq=transaction.value:{40 TO 100]", [A1]),
        ("fq=transaction_value:-25.5", [A1]),
        ("fq=sector_code:[70000 TO 79999]", []),
        ("fq=recipient_country_code:KE AND sector.code:14*", [A1]),
        ("fq=location_name_narrative:*", [A1]),
        ("fq=-recipient_country_code:[* TO *]", [A10, B1, C1]),
        ("fq=sector_code:007", [A1]),
        ("fq=transaction_humanitarian:1", [A10]),
        ("fq=transaction.humanitarian:true", [A10]),
        (f"fq={START}:[2022-01-01T00:00:00Z TO 2022-12-31T23:59:59Z]", [A2]),
        (f"fq={START}:[2020-01-01T00:00:0Z TO 2020-02-01T00:00:0Z]", [A1]),
        (f"fq={START}:[2020 TO 2022-06]", [A1, A2]),
        (f"fq={START}:{{2020 TO 2022-06-01]", [A2]),
        (f"fq={START}:2020-01-15", [A1]),
        (f"fq={START}:2020-01-15T00:00:00Z", [A1]),
        (f"fq={START}:[NOW-1MONTH/DAY TO NOW/DAY]", [A10]),
        (f"fq={START}:[NOW-1YEAR TO NOW+1DAY]", [A10, B1]),
        ("q=any_country_code:(SO UG)", [A1, A10]),
        ("q=any_region_code:298", [B1]),
        ("q=any_sector_code:72010", [A10]),
        ("q=any_humanitarian:1", [A10]),
        ("q=participating_org_ref:XM-P1", [A1, A2]),
        ("q=iati_identifier:xm-a-1", [A1]),
        ("q=iati_identifier:XM-A-1*", [A1, A2, A10]),
        ('q=iati_identifier:"XM-B-1, Health and Water"', [B1]),
        ("fq={!terms f=iati-identifier}xm-a-10,XM-C-1", [A10, C1]),
        ("fq={!term f=iati-identifier}XM-B-1, Health and Water", [B1]),
        ("fq={!prefix f=sector.code}140", [A1]),
        ("fq={!frange l=1000}field(transaction.value,max)", [A2]),
        ("fq={!frange l=1}termfreq(sector.vocabulary,'99')", [A1]),
        ("q={!v=$words}&words=title.narrative:clinics", [A10]),
        ("q=&fq=&sort=&format=json&_=123", list(VISIBLE)),
        ("defType=edismax&qf=title.narrative description_narrative gone&q=science girls&mm=20", [A2]),
        ('defType=edismax&qf=title_narrative&q=clinics) "the: OR', [A10]),
        ("defType=edismax&qf=title_narrative&q=note:clinics", []),
        ("defType=edismax&q=data AND recipient-country.code:UG", [A1]),
        ("defType=dismax&qf=title_narrative&q=data -water", [A2]),
        ("q={!edismax qf='title.narrative^2' v=$words}&words=clinics", [A10]),
    ],
)
def test_a_query_finds(api, query, expected):
    assert api.hits(query) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("q=clinics^9 palms", [A10, B1]),
        ("q=clinics palms^9", [B1, A10]),
        (f"sort={START} desc", [A10, B1, A2, A1, C1]),
        ("sort=title_narrative_first asc", [A1, A10, C1, A2, B1]),
        ("sort=iati-identifier DESC", [C1, B1, A10, A2, A1]),
        ("q=data&sort=field(transaction.value,max) desc", [A2, A1]),
        ("q=palms clinics&sort=if(termfreq(reporting_org_ref,'XM-B'),1,2) asc, score desc", [B1, A10]),
        (f"q={{!boost b=$recent}}{START}:*&recent=recip(ms(NOW,{START}),3.16e-11,1,1)", [A10, B1, A2, A1]),
        (f"defType=edismax&q={START}:*&boost=recip(ms(NOW,{START}),3.16e-11,1,1)", [A10, B1, A2, A1]),
        (f"q={START}:*&sort=$age desc&age=linear(ms(NOW,{START}),1,0.1)", [A1, A2, B1, A10]),
        ("defType=edismax&q=clinics palms&bq=recipient-region.code:298^50", [B1, A10]),
    ],
)
def test_a_query_ranks(api, query, expected):
    assert api.ranked(query) == expected


@pytest.mark.parametrize(
    ("core", "query", "words"),
    [
        ("activity", "q=sector_cod:1", "Did you mean sector_code?"),
        ("activity", "q=title:water", "Did you mean title"),
        ("activity", "q=publisher_iati_id:x", "publisher core"),
        ("transaction", "q=location_name_narrative:x", "activity:(location_name_narrative:...)"),
        ("transaction", "facet.field=participating_org_role", "The activity core can"),
        ("transaction", "sort=last_updated_datetime asc", "The activity core can"),
        ("activity", "q=json.budget:1", "json.budget is returned but cannot"),
        ("activity", "facet.field=description_narrative", "running text"),
        ("activity", "q=(water", "never closed"),
        ("activity", 'q="water', "never closed"),
        ("activity", "q=water AND", "missing term"),
        ("activity", "q=data AND NOT NOT water", "a second operator, NOT"),
        ("activity", f"q={START}:[2020-01-15T25:00Z TO *]", "is a date"),
        ("activity", "q=hierarchy:[1 2]", "[low TO high]"),
        ("activity", "q=hierarchy:one", "hierarchy is a number"),
        ("activity", "q=humanitarian:yes", "true or false"),
        ("activity", f"q={START}:[31/12/2020 TO *]", "31/12/2020"),
        ("activity", f"q={START}:2021-02-30", "2021-02-30"),
        ("activity", "q=sector_vocabulary:98~1", "wildcard"),
        ("activity", "sort=hierarchy", "asc or desc"),
        ("activity", "sort=sum(transaction_value,1) asc", "is a list"),
        ("activity", "sort=abs(iati-identifier) asc", "iati-identifier is text"),
        ("activity", "q=/[/", "could not run the query"),
        ("activity", "rows=-1", "rows cannot be negative"),
        ("activity", "rows=ten", "rows is a whole number"),
        ("activity", "cursorMark=nonsense", "cursorMark"),
        ("activity", "duplicates=yes", "duplicates cannot be yes"),
        ("activity", "group=true&group.field=sector_code", "is a list"),
        ("transaction", "group=true&group.field=iati_identifier&group.facet=true&facet.field=id", "unique("),
        ("transaction", "group=on&group.field=iati_identifier&group.field=id&group.truncate=on", "only grouping"),
        ("activity", "json.facet={a:{type:terms", "not valid JSON"),
        ("activity", "json.facet={a:'sum(sector_code)'}", "needs a number"),
        ("activity", "wt=pdf", "csv"),
        ("budget", "wt=iati", "activity"),
        ("activities", "", "There is no core activities"),
    ],
)
def test_a_mistake_is_named(api, core, query, words):
    assert words in api.refusal(query, core)


def test_documents_use_the_spelling_and_shape_that_was_asked_for(api):
    fl = "iati-identifier,\n sector_percentage sector.code,no_such_field,transaction_value,recipient_country_c*,"
    assert api.docs([("q", f"iati_identifier:{A1}"), ("fl", fl)]) == [
        {
            "iati-identifier": A1,
            "sector.code": ["14030", "007", "11220"],
            "sector_percentage": [70, None, 30],
            "transaction_value": [100, 100, -25.5],
            "recipient_country_code": ["KE", "UG"],
        }
    ]


def test_fl_takes_aliases_functions_and_transformers(api):
    fl = "name:iati-identifier,twice:mul(transaction.value, 2),x:[value v='a, b'],n:[value v=3 t=int],score,[explain]"
    [row] = api.docs([("q", "transaction.transaction-type.code:4"), ("fl", fl)], "transaction")
    assert row.pop("score") > 0
    assert "transaction.transaction-type.code" in row.pop("[explain]")
    [_, [explained]] = api.csv("q=transaction.transaction-type.code:4&fl=[explain]&wt=csv", "transaction")
    assert "transaction.transaction-type.code" in explained
    assert row == {"name": A1, "twice": -51, "x": "a, b", "n": 3}
    [found] = api.docs("q=clinics&fl=json.transaction:[json]")
    assert found["json.transaction"][0]["value"] == 40


def test_without_fl_the_default_list_applies(api):
    [found] = api.docs("q=clinics")
    assert found["reporting_org_type_code"] == "10"
    assert not {"id", "iati-identifier", "layout"} & found.keys()


def test_a_row_is_searched_by_its_activity(api):
    assert api.hits("q=description_narrative:boreholes", "transaction") == [A1] * 3
    assert api.hits("q=participating-org.role:(1 OR 2) AND transaction_type:3", "transaction") == [A1, A1, A2]
    assert api.hits("q=-activity_description_narrative:(boreholes girls)", "transaction") == [A10, B1]
    assert api.hits("fq=activity:(location.name.narrative:lodwar OR palms)", "transaction") == [A1, A1, A1, B1]
    assert api.hits("q=activity:(data water)&q.op=AND", "transaction") == [A1] * 3
    assert api.hits("q={!join from=id to=activity_id fromIndex=activity}-data", "transaction") == [A10, B1]
    assert api.hits("defType=edismax&q=science AND description_narrative:girls", "transaction") == [A2]
    assert api.hits("q=description_narrative:(girls OR transaction_type:2)", "transaction") == [A2, A10]


def test_hidden_copies_return_only_on_request(api):
    assert api.hits("q=superseded") == api.hits("q=duplicate:true") == []
    assert api.hits("q=superseded&duplicates=all") == [A1]
    assert api.hits("q=activity:(superseded)", "transaction") == []
    assert api.hits("q=activity:(superseded)&duplicates=all", "transaction") == [A1]
    by_identifier = "q={!join from=iati_identifier to=iati_identifier fromIndex=activity}superseded"
    assert api.hits(by_identifier, "transaction") == []
    facets = {
        name: {"type": "query", "q": "*:*", "domain": domain}
        for name, domain in {"anew": {"query": "*:*"}, "untagged": {"excludeTags": ["q", "f"]}}.items()
    }
    query = f"q={{!tag=q}}data&fq={{!tag=f}}water&facet.query={{!ex=q,f key=all}}*:*&json.facet={json.dumps(facets)}"
    reply = api.json(query)
    assert reply["facets"] == {"count": 1, "anew": {"count": 5}, "untagged": {"count": 5}}
    assert reply["facet_counts"]["facet_queries"] == {"all": 5}
    assert api.json(query + "&duplicates=all")["facets"]["anew"] == {"count": 6}
    assert api.json("q=data&debug=results&explainOther=superseded")["debug"]["explainOther"] == {}


def test_field_facets_count_whole_names_and_lower_case_references(api):
    reply = api.json(
        "facet=on&facet.mincount=1&facet.field=participating_org_ref&facet.field=reporting-org.narrative"
        "&facet.field=reporting_org_narrative&facet.field={!key=where ex=c}recipient-country.code"
        "&f.recipient_country_code.facet.limit=1&fq={!tag=c}-recipient_country_code:UG&facet.query=sector.code:11220"
    )
    names = ["Alpha Aid", 2, "Beta Trust", 1, "Gamma", 1]
    assert reply["facet_counts"]["facet_fields"] == {
        "participating_org_ref": ["xm-p1", 1, "xm-p10", 1],
        "reporting-org.narrative": names,
        "reporting_org_narrative": names,
        "where": ["KE", 2],
    }
    assert reply["facet_counts"]["facet_queries"] == {"sector.code:11220": 1}


def test_range_and_interval_facets(api):
    counts = api.json(
        f"facet.range={START}&facet.range.start=NOW/DAY-1YEAR&facet.range.end=NOW&facet.range.gap= 1MONTH"
        "&facet.range=transaction.value&f.transaction_value.facet.range.start=0&f.transaction.value.facet.range.end=200"
        "&f.transaction.value.facet.range.gap=100&facet.interval=hierarchy&facet.interval.set={!key=top}[1,2)"
    )["facet_counts"]
    months = counts["facet_ranges"][START]["counts"]
    filled = [start[:10] for start, count in zip(months[::2], months[1::2], strict=True) if count]
    assert len(filled) == 2 and days_ago(232) < filled[0] <= days_ago(200) < filled[1] <= days_ago(10)
    assert counts["facet_ranges"]["transaction.value"]["counts"] == ["0.0", 2, "100.0", 1]
    assert counts["facet_intervals"] == {"hierarchy": {"top": 5}}


def test_pivots_and_stats(api):
    reply = api.json(
        f"q=iati_identifier:{A1}&facet.pivot={{!stats=s}}reporting-org.narrative,transaction_type"
        "&stats=true&stats.field={!tag=s sum=true}transaction.value",
        "transaction",
    )
    assert reply["stats"]["stats_fields"] == {"transaction.value": {"sum": 174.5}}
    [top] = reply["facet_counts"]["facet_pivot"]["reporting-org.narrative,transaction_type"]
    assert (top["field"], top["value"]) == ("reporting-org.narrative", "Alpha Aid")
    assert [(item["field"], item["value"], item["stats"]["stats_fields"]) for item in top["pivot"]] == [
        ("transaction_type", "3", {"transaction.value": {"sum": 200}}),
        ("transaction_type", "4", {"transaction.value": {"sum": -25.5}}),
    ]


def test_json_facets_in_relaxed_json(api):
    facets = api.json(
        "q=-iati_identifier:XM-A-1-2&json.facet.total=sum(transaction.value)&json.facet={"
        "orgs:{type:'terms',field:reporting-org.narrative,limit:-1,numBuckets:true,sort:{paid:asc},"
        "facet:{paid:'sum(transaction.value)',out:{query:'transaction.transaction-type.code:3'},}}, /* note */"
        "years:{type:range,field:transaction_date_iso_date,start:'2020',end:'2022',gap:'+1YEAR'},"
        "sizes:{type:range,field:transaction.value,ranges:[{to:0},{range:'[0,*]'}]}}",
        "transaction",
    )["facets"]
    assert facets["total"] == 221.5
    assert facets["orgs"] == {
        "numBuckets": 2,
        "buckets": [
            {"val": "Beta Trust", "count": 1, "paid": 7, "out": {"count": 1}},
            {"val": "Alpha Aid", "count": 4, "paid": 214.5, "out": {"count": 2}},
        ],
    }
    assert [bucket["count"] for bucket in facets["years"]["buckets"]] == [2, 2]
    assert [bucket["count"] for bucket in facets["sizes"]["buckets"]] == [1, 4]


def test_ties_within_a_group_go_by_id_whatever_was_written_last(api):
    query = "group=true&group.query=*:*&group.limit=-1&fl=id&group.sort=sum(0,1) asc"
    solr = get_solr()
    solr.update("transaction", b'[{"id": "0"}]')
    solr.commit("transaction")
    try:
        found = [row["id"] for row in api.json(query, "transaction")["grouped"]["*:*"]["doclist"]["docs"]]
    finally:
        solr.delete("transaction", ["0"])
        solr.commit("transaction")
    assert found[0] == "0" and found == sorted(found)


def test_groups_hold_completed_documents(api):
    query = "group=on&fl=transaction_value&sort=iati_identifier asc&rows=10000000009&group.limit=-1"
    grouped = api.json(
        f"{query}&group.field=reporting-org.ref&group.field=reporting_org_ref&group.field=title.narrative.first"
        "&group.query=sector.code:14030&group.ngroups=true"
    )["grouped"]
    assert grouped["reporting-org.ref"] == grouped["reporting_org_ref"]
    groups = grouped["reporting-org.ref"]["groups"]
    assert [(group["groupValue"], group["doclist"]["numFound"]) for group in groups] == [
        ("xm-a", 3),
        ("xm-b", 1),
        ("xm-c", 1),
    ]
    assert groups[0]["doclist"]["docs"][0] == {"transaction_value": [100, 100, -25.5]}
    assert grouped["title.narrative.first"]["groups"][0]["groupValue"] == "Data science for water"
    assert grouped["sector.code:14030"]["doclist"]["docs"] == [{"transaction_value": [100, 100, -25.5]}]
    one_each = "group=true&group.field=reporting_org_ref&sort=iati_identifier asc"
    assert api.ranked(one_each + "&group.main=true") == [A1, B1, C1]
    assert api.csv(one_each + "&wt=csv&fl=iati_identifier")[1:] == [[A1], [B1], [C1]]


def test_highlights_are_keyed_by_id_and_hold_no_markup_of_publishers(api):
    query = "q=wells&fq=clinics&hl=on&hl.fl=description.narrative,description_narrative,gone,hierarchy&fl=id"
    reply = api.json(query)
    snippet = ['=HYPERLINK("x") &lt;x&gt;<em>wells</em>&lt;/x&gt; &amp; pumps']
    key = reply["response"]["docs"][0]["id"]
    assert reply["highlighting"] == {key: {"description.narrative": snippet, "description_narrative": snippet}}
    plain = api.json(query + "&hl.encoder=none&hl.simple.pre=[&hl.simple.post=]")["highlighting"][key]
    assert plain["description.narrative"] == ['=HYPERLINK("x") <x>[wells]</x> & pumps']


def test_debug_explains_in_the_clients_names(api, solr_url):
    reply = api.json("q=title.narrative:water AND description.narrative:boreholes&debugQuery=true&fl=id", "transaction")
    debug = reply["debug"]
    assert debug["rawquerystring"] == "title.narrative:water AND description.narrative:boreholes"
    assert "title.narrative:water" in debug["parsedquery"]
    assert "weight(title.narrative:water" in debug["explain"][reply["response"]["docs"][0]["id"]]
    assert get_solr().prefix not in str(reply) and "127.0.0.1" not in str(reply)


def test_paging_by_start_and_by_cursor_meets_each_document_once(api):
    by_start = [found["id"] for start in range(0, 6, 2) for found in api.docs(f"fl=id&rows=2&start={start}")]
    by_cursor, cursor = [], "*"
    while (reply := api.json([("fl", "id"), ("rows", 2), ("cursorMark", cursor)]))["nextCursorMark"] != cursor:
        by_cursor += [found["id"] for found in reply["response"]["docs"]]
        cursor = reply["nextCursorMark"]
    assert by_start == by_cursor and len(set(by_start)) == 5
