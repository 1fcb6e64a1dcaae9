import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iaticloud.errors import Refused
from reference_pipeline.catalogue import files, loading
from reference_pipeline.reference import RecordValues, Reference
from reference_pipeline.resolving import service

OPENALEX = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.5555/tides",
    "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/9900001"},
    "title": "Tides in <i>model</i> cells",
    "publication_year": 2003,
    "type": "article",
    "authorships": [{"author": {"display_name": "Jörg Müller"}}, {"author": {}, "raw_author_name": "van Dijk, Els"}],
    "primary_location": {"source": {"display_name": "Journal of Invented Biology"}},
    "biblio": {"volume": "4", "issue": "2", "first_page": "410", "last_page": "422"},
}
PUBMED = """<?xml version="1.0"?>
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>9900001</PMID><Article>
<Journal><JournalIssue><Volume>4</Volume><Issue>2</Issue><PubDate><MedlineDate>2003 May-Jun</MedlineDate></PubDate>
</JournalIssue><Title>Journal of Invented Biology</Title><ISOAbbreviation>J Inv Biol</ISOAbbreviation></Journal>
<ArticleTitle>Tides in <i>model</i> cells.</ArticleTitle><Pagination><MedlinePgn>410-22; discussion 423</MedlinePgn>
</Pagination><ELocationID EIdType="doi">10.5555/tides</ELocationID><AuthorList>
<Author><LastName>Müller</LastName><ForeName>Jörg</ForeName></Author>
<Author><LastName>van Dijk</LastName><Initials>E</Initials></Author></AuthorList></Article></MedlineCitation>
<PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/other</ArticleId></ArticleIdList>
</Reference></ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>
"""
MEDLINE = """
PMID- 9900001
VI  - 4
IP  - 2
DP  - 2003 May
TI  - Tides in model
      cells.
PG  - 410-22
LID - 10.5555/tides [doi]
FAU - Müller, Jörg
AU  - Müller J
FAU - van Dijk, Els
AU  - van Dijk E
TA  - J Inv Biol
JT  - Journal of Invented Biology
"""
RIS = """TY  - JOUR
AU  - Müller, Jörg
AU  - van Dijk, Els
TI  - Tides in model cells
T2  - Journal of Invented Biology
PY  - 2003/05//
VL  - 4
IS  - 2
SP  - 410
EP  - 422
DO  - 10.5555/tides
DB  - PubMed
AN  - 9900001
ER  -
"""
CSV = """Our holdings

ID;Authors;Title;Year;Journal;Volume;Issue;Pages;DOI;PMID
m03;"Müller, Jörg; van Dijk, Els";Tides in model cells;2003;Journal of Invented Biology;4;2;410–422;10.5555/tides;9900001
;;;
"""
PUBMED_CSV = """PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI
9900001,Tides in model cells,"Müller J, van Dijk E.",X. 2003 May;4(2):410-22.,Journal of Invented Biology,2003,10.5555/tides
"""
FORMATS = {
    "openalex": (json.dumps(OPENALEX), OPENALEX["id"]),
    "openalex reply": (json.dumps({"meta": {}, "results": [OPENALEX]}, indent=1), OPENALEX["id"]),
    "pubmed": (PUBMED, "PMID:9900001"),
    "medline": (MEDLINE, "PMID:9900001"),
    "ris": (RIS, "10.5555/tides"),
    "csv": (CSV, "m03"),
    "pubmed csv": (PUBMED_CSV, "10.5555/tides"),
}


def read(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    return [found for _, found in files.records(tmp_path / "file")]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_whole_record(tmp_path, name, encoding, pack):
    text, bibcode = FORMATS[name]
    [found] = read(tmp_path, pack(text.replace("\n", "\r\n").encode(encoding)))
    assert (found.bibcode, found.title, found.year) == (bibcode, "Tides in model cells", 2003)
    assert (found.pub, found.doctype) == ("Journal of Invented Biology", "article")
    assert (found.volume, found.issue, found.page, found.last_page) == ("4", "2", "410", "422")
    assert (found.doi, found.pmid) == ("10.5555/tides", "9900001")
    first, second = found.authors.split("\n")
    assert "Müller" in first
    assert second.startswith("van Dijk, E")


@pytest.mark.parametrize("name", ["openalex", "pubmed", "csv"])
def test_citations_find_the_record(solr, tmp_path, name):
    text, bibcode = FORMATS[name]
    (tmp_path / "file").write_text(text)
    assert not loading.load([tmp_path / "file"]).problems
    cited = ["Müller J, van Dijk E. J Inv Biol. 2003;4:410.", "PMID: 9900001"]
    assert [each.bibcode for each in service.resolve(list(map(Reference, cited)))] == [bibcode, bibcode]


@pytest.mark.parametrize(
    "item",
    [
        {"id": "a", "name": "Tides", "by": "Ek"},
        {"id": "a", "title": "Tides", "creators": [{"name": "Ek"}], "year": 2003},
        {"id": "a", "title": "Tides", "author": ["Ek, A"], "publicationYear": 2003},
        {"id": "a", "year": 2003, "authors": [{"surname": "Ek"}]},
        {"id": "a", "year": 2003, "authors": ["Ek, A"], "journal": {"name": "J"}},
    ],
)
def test_a_record_of_an_unknown_shape_is_refused(tmp_path, item):
    [found] = read(tmp_path, json.dumps(item).encode())
    assert "cannot be read" in str(found)


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Ek, Ann", ["Ek, Ann"]),
        ("Ek, A. B., Li, B., & Rao, P.", ["Ek, A. B.", "Li, B.", "Rao, P."]),
        ("Ek A, Li B", ["Ek, A", "Li, B"]),
        ("van der Berg, Anna Maria", ["van der Berg, Anna Maria"]),
        ("Ann Ek, Bo Li and Pia Rao", ["Ann Ek", "Bo Li", "Pia Rao"]),
    ],
)
def test_lists_of_names_in_a_cell(tmp_path, cell, names):
    [found] = read(tmp_path, f'title,authors\nTides,"{cell}"'.encode())
    assert found.authors.split("\n") == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(RIS.encode())[:-12], "cut off or damaged"),
        (PUBMED.encode()[:-40], "XML is broken"),
        (b'id,title\na,"Tides\nb,Rings\n', "wrongly quoted"),
    ],
)
def test_a_damaged_file_says_so(tmp_path, content, message):
    with pytest.raises(Refused, match=message):
        read(tmp_path, content)


def test_a_table_from_a_data_frame_with_a_total_below_it(tmp_path):
    found, total = read(tmp_path, b"id,title,volume,pmid\na,Tides,12.0,9900001.0\nTotal,,12,\n")
    assert (found.volume, found.pmid, "no title" in str(total)) == ("12", "9900001", True)


@given(
    st.sampled_from(list(FORMATS)), st.integers(0, 900), st.integers(0, 40), st.text('<>/"{}[],;-\n\0 a1', max_size=4)
)
def test_a_garbled_file_gives_records_or_refusals(tmp_path_factory, name, start, length, inserted):
    text, _ = FORMATS[name]
    start %= len(text)
    with suppress(Refused):
        found = read(tmp_path_factory.getbasetemp(), (text[:start] + inserted + text[start + length :]).encode())
        assert all(isinstance(each, RecordValues | Refused) for each in found)
