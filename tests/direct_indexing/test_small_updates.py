"""A small update leaves alone what it has not changed."""

from direct_indexing.ledger import duplicates, publishing
from direct_indexing.models import Problem
from tests.direct_indexing.support import activity, iati, identifiers, transaction


def test_copies_elsewhere_are_not_ranked_again_and_the_ledger_is_not_counted_twice(index, solr, monkeypatch):
    copy = activity("COPY")
    index({"p/a": iati(copy), "p/b": iati(copy), "p/c": iati(activity("C"))})
    calls = []
    for module, name in ((duplicates, "_ranked"), (publishing, "expected_counts")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda given, real=real, name=name: calls.append(name) or real(given))

    index({"p/c": iati(activity("C", transaction(1)))})
    assert calls == []
    assert Problem.objects.filter(kind=duplicates.KIND).count() == 2

    # A copy that only moves within its file is not written again, but the other's problem says where it is.
    index({"p/a": iati("\n\n\n", copy)})
    assert (
        Problem.objects.get(kind=duplicates.KIND, dataset__name="b").action == "hidden: the copy in p/a line 6 counts"
    )

    solr.delete_matching("activity", "iati_identifier:C")
    solr.commit("activity")
    index({})
    assert identifiers() == ["C", "COPY"]
