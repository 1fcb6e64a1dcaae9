"""Joins and groups give the same answers on one shard and on several."""

import orjson
import pytest

from iaticloud import registry
from iaticloud.api.select import select
from iaticloud.search import get_solr
from solr import collections
from solr.fields import Core, Field, Kind, Parent
from solr.joins import join

TREE = Core("tree", [Field("colour", Kind.CODE)])
LEAF = Core(
    "leaf",
    [Field("tree_id", Kind.CODE), Field("owner", Kind.REFERENCE), Field("size", Kind.INTEGER)],
    parent=Parent("tree", "tree_id"),
)


def put(core, documents):
    get_solr().update(core, orjson.dumps(documents))
    get_solr().commit(core)


def trees(red):
    return [{"id": f"t{number}", "colour": "red" if number in red else "green"} for number in range(10)]


@pytest.fixture(scope="module", params=[1, 2], ids=["one shard", "two shards"])
def forest(request, solr_url):
    solr = get_solr()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solr, "shards", request.param)
        patch.setattr(registry, "cores", lambda: {"tree": TREE, "leaf": LEAF})
        # Neither core exists yet.
        assert select(LEAF, [("q", "tree:(colour:red)")])["response"]["numFound"] == 0
        owners = [{"owner": "Ann"}, {"owner": "B b"}, {}, {"owner": "ANN"}]
        put("leaf", [{"id": f"l{n}", "tree_id": f"t{n % 10}", "size": n, **owners[n % 4]} for n in range(20)])
        yield solr
        for core in (TREE, LEAF):
            solr.admin("collections", action="DELETEALIAS", name=solr.prefix + core.name)
        collections.drop_unused(solr, [TREE, LEAF])


def test_a_join_follows_commits_and_alias_moves(forest):
    def sizes():
        reply = forest.select(
            "leaf", {"q": "*:*", "fq": join(forest, "tree", "id", "tree_id", "colour:red"), "rows": 99}
        )
        found = sorted(document["size"] for document in reply["response"]["docs"])
        inside = select(LEAF, [("q", "size:* AND tree:(colour:red)"), ("sort", "size asc"), ("debug", "all")])
        assert [document["size"] for document in inside["response"]["docs"]] == found
        assert forest.prefix not in str(inside) and "127.0.0.1" not in str(inside)
        return found

    put("tree", trees({1, 2}))
    assert sizes() == [1, 2, 11, 12]
    put("tree", trees({3}))
    assert sizes() == [3, 13]
    with collections.staging(forest, [TREE]) as staged:
        put(staged["tree"], trees({4, 9}))
        assert sizes() == [3, 13]
    assert sizes() == [4, 9, 14, 19]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tree:(colour:red)", 4),
        ("tree:(colour:red)^2", 4),
        ("filter(tree:(colour:red))", 4),
        ("-tree:(colour:red)", 16),
        ("-(-tree:(colour:red))^2", 4),
        ("size:[10 TO *] AND tree:(colour:red)", 2),
    ],
)
def test_a_join_counts_the_same_wherever_it_stands(forest, query, expected):
    put("tree", trees({1, 2}))
    for name in ("q", "fq"):
        assert select(LEAF, [(name, query)])["response"]["numFound"] == expected
    facets = {"own": {"type": "query", "q": query}, "among": {"type": "query", "q": "*:*", "domain": {"filter": query}}}
    reply = select(LEAF, [("facet.query", query), ("json.facet", orjson.dumps(facets).decode())])
    assert reply["facet_counts"]["facet_queries"] == {query: expected}
    assert reply["facets"] == {"count": 20, "own": {"count": expected}, "among": {"count": expected}}
    untagged = [("fq", query), ("fq", "{!tag=t}size:0"), ("facet.query", "{!ex=t key=all}*:*")]
    assert select(LEAF, untagged)["facet_counts"]["facet_queries"] == {"all": expected}
    grouped = select(LEAF, [("group", "true"), ("group.query", query)])["grouped"]
    assert grouped[query]["doclist"]["numFound"] == expected


def test_references_are_grouped_in_any_case(forest):
    asked = [("group", "true"), ("group.field", "owner"), ("sort", "size desc"), ("fl", "size"), ("group.limit", "2")]

    def groups(*more):
        found = select(LEAF, [*asked, *more])["grouped"]["owner"]
        assert found["matches"] == 20
        return [(each["groupValue"], each["doclist"]["numFound"], each["doclist"]["docs"]) for each in found["groups"]]

    expected = [
        ("ann", 10, [{"size": 19}, {"size": 16}]),
        (None, 5, [{"size": 18}, {"size": 14}]),
        ("b b", 5, [{"size": 17}, {"size": 13}]),
    ]
    assert groups() == expected
    assert groups(("start", "1"), ("rows", "1")) == expected[1:2]
