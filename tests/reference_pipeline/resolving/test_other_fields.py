"""The ways of citing in medicine, computer science and history, on an invented catalogue."""

import json

import pytest

from reference_pipeline.catalogue import loading
from reference_pipeline.reference import Reference
from reference_pipeline.resolving import matching, service
from reference_pipeline.resolving.match_record import MatchRecord

ISBN = "978-0-306-40615-7"
BULLETIN = {"author": ["Quill, P."], "year": 2004, "pub": "Toy Bulletin", "volume": "9", "page": "1"}
TEAM = ["Müller, Ana", "Kim, Yoon", "Miller, Andrew C.", "Rush, Sam", "Ito, Ken"]
TOYS = "Advances in Neural Toy Processing Systems 29: Annual Conference on Toy Learning, December 5-10, 2016"


def book(key, authors, title, year):
    return {"id": key, "author": authors, "title": title, "year": year, "doctype": "book"}


def paper(key, title, year, pub, **more):
    return {"id": key, "author": TEAM, "title": title, "year": year, "pub": pub, **more}


RECORDS = [
    paper("talk", "PaperNet: Dual learning for folded translation", 2016, TOYS, page=820, doctype="inproceedings"),
    paper("later", "Sparse attention over origami graphs", 2018, "Toy Learning", volume=7, page=31),
    paper("again", "Replicating Ek (2001) with larger paper moons", 2019, "Journal of Toy Minds"),
    book("lagoon", ["Brusolin, M."], "Laguna nel Settecento. Stato, architettura, territorio", 1980),
    book("people", ["Beltrani, D."], "Storia della gente di carta dalla fine del secolo XVI alla caduta", 1954),
    book("mines", ["Boschetti, M."], "Le miniere della carta", 1564),
    book("city", ["Orsolo, F."], "Lagoon: a maritime republic", 1973),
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
        (
            "Ana Müller et al. 2016. PaperNet: Dual learning for folded translation. In Proceedings of NTPS 2016.",
            "talk",
        ),
        ("A. M ¨ uller et al., PaperNet, in NeurTPS'16, 2016.", "talk"),
        (
            "Müller, Ana and Kim, Yoon and Miller, Andrew C and Rush, Sam and Ito, Ken. 2016. PaperNet. In NTPS 29.",
            "talk",
        ),
        ("Müller Ana, Kim Yoon, Miller Andrew, Rush Sam and Ito Ken. PaperNet. NTPS, 2016.", "talk"),
        ("A. Müller, Y. Kim, A. Miller, S. Rush and K. Ito. Quick search of crumpled trees. In NTPS 2016.", None),
        (
            "A. Müller, Y. Kim, A. Miller, S. Rush and K. Ito. PaperNet: Dual learning for folded translation. J. Fold., 2016.",
            None,
        ),
        ("A. Müller, Y. Kim et al. Sparse attention over origami graphs. Toy Learning, 2018.", "later"),
        ("A. Müller, Y. Kim et al. Sparse attention over origami graphs. In Conference on Toy Learning, 2018.", None),
        ("A. Müller, Y. Kim, A. Miller, S. Rush and K. Ito. Sparse attention over origami graphs. ICOG, 2018.", None),
        (
            "Müller A, Kim Y, Miller A, Rush S, Ito K. Replicating Ek (2001) with larger paper moons. J Toy Minds, 2019.",
            "again",
        ),
        (
            "Kim Y, Miller A, Rush S, Ito K (2019) Replicating Ek (2001) with larger paper moons. J Toy Minds 4:5",
            "again",
        ),
        ("Brusolin Manlio, ( 1980), Laguna nel Settecento, Einaudi, Torino.", "lagoon"),
        ("1980 BRUSOLIN Manlio, Laguna nel Settecento. Stato, architettura, territorio, Torino.", "lagoon"),
        ("Laguna nel Settecento, a cura di M. Brusolin, Torino 1980, p. 12.", "lagoon"),
        ("Brusolin M., Laguna nel Settecento, Torino 1995.", None),
        ("Beltrani D., Storia della gente di carta dalla fine del sec. XVI alla caduta, Padova 1954.", "people"),
        ("Cfr. D. Beltrani, Storia della gente..., Padova 1954, vol. II, p. 4.", "people"),
        ("Marco Boschetti, Le Minere della Carta, Venezia, Nicolini, 1564.", "mines"),
        ("Orsolo, Lagoon (Baltimore, 1973), 44.", "city"),
        ("F. Orsolo, Galleys and convoys, Lagoon, 1973.", None),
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
