import random

from direct_indexing.standard.identifiers import plain_identifier
from tests.direct_indexing.support import activity, iati, identifiers

ODD_PIECES = ("A", "é", "教", "-", " ", " ", "&#9;", "\u00a0", "\u2003", "\u00ad", "\u200b", "\u2060", "\ufeff")


def test_solr_evens_out_a_reference_as_python_does(index, solr):
    chance = random.Random(1)
    references = [f"{odd(chance)}X{number}{odd(chance)}" for number in range(300)]
    index({"p/d": iati(activity("A", "".join(f'<participating-org ref="{each}"/>' for each in references)))})
    asked = {"q": "*:*", "rows": 0, "facet": "true", "facet.field": "participating_org_ref", "facet.limit": -1}
    held = solr.select("activity", asked)["facet_counts"]["facet_fields"]["participating_org_ref"][::2]
    assert set(held) == {plain_identifier(each.replace("&#9;", "\t")).lower() for each in references}


def test_a_tied_reference_is_found_despite_its_spacing(index):
    index({"p/d": iati(activity("A", '<participating-org role="4" ref="XM \u200b-  Ng\u00ado"/>'), activity("B"))})
    assert identifiers("participating_org:(role:4 AND ref:xm-NGO)") == ["A"]


def odd(chance):
    return "".join(chance.choices(ODD_PIECES, k=chance.randrange(6)))
