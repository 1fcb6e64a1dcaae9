"""The ways of citing in medicine, computer science and history, on an invented catalogue."""

import json

import pytest

from reference_pipeline.catalogue import loading
from reference_pipeline.reference import Reference
from reference_pipeline.resolving import matching, service
from reference_pipeline.resolving.match_record import MatchRecord

ISBN = "978-0-306-40615-7"
BULLETIN = {"author": ["Quill, P."], "year": 2004, "pub": "Toy Bulletin", "volume": "9", "page": "1"}
RECORDS = [
    {"id": "trial", "author": ["Ost, D."], "title": "A trial of sugar pills", "year": 2010, "pmid": 123456},
    {"id": "book", "author": ["Halvrin, E."], "title": "Toy lattices", "year": 2015, "doctype": "book", "isbn": [ISBN]},
    {"id": "spring", "title": "Spring notes", "issue": "1", **BULLETIN},
    {"id": "summer", "title": "Summer notes", "issue": "2", **BULLETIN},
]


@pytest.fixture(scope="module", autouse=True)
def _loaded(reset, tmp_path_factory):
    reset()
    path = tmp_path_factory.mktemp("fields") / "catalogue.jsonl"
    path.write_text("\n".join(map(json.dumps, RECORDS)))
    assert not loading.load([path]).problems


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PMID: 123456", "trial"),
        ("Zed A. Bone density in divers. Toy Med. 1999;3:4. PMID: 123456", None),
        ("ISBN 0-306-40615-2", "book"),
        (f"Halvrin E (2015) Lattices. Toy Press. ISBN {ISBN}", "book"),
        (f"Pembrak I (2015) Sign problems. In: Halvrin E (ed) Toy lattices. ISBN {ISBN}", None),
        ("Quill P. Toy Bull. 2004;9(2):1.", "summer"),
        ("Quill P. Toy Bull. 2004;9:1.", None),
    ],
)
def test_links(text, expected):
    assert service.resolve([Reference(text)])[0].bibcode == expected


def test_the_nearest_records_come_best_first_with_their_evidence():
    best, rival = service.nearest_records(Reference("Quill P. Toy Bull. 2004;9(2):1."))
    assert (best.bibcode, rival.bibcode, rival.evidence["issue"]) == ("summer", "spring", "different")
    assert best.score > 0.8 > rival.score


def test_a_reference_shares_a_key_with_the_record_that_it_cites():
    keys = matching.search_keys(Reference("Ost D. A trial of sugar pills. 2010."))
    assert [each.bibcode for chunk in loading.stored() for each in chunk if keys & MatchRecord.of(each).keys()] == [
        "trial"
    ]
