import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference_pipeline.reference import Reference
from reference_pipeline.resolving import citation
from reference_pipeline.resolving.citation import read
from reference_pipeline.resolving.fields import split
from reference_pipeline.text import identifiers

NAMES = st.sampled_from(["Okafor", "van Dijk", "O'Neill", "Ruiz-Peña", "Li", "De Luca", "Åström", "McKay"])
KEYS = {"van Dijk": "dijk", "O'Neill": "oneill", "Ruiz-Peña": "pena", "De Luca": "luca", "Åström": "astrom"}
NAME_STYLES = ["{}, A. B.", "{} A.B.", "{} AB", "{} A B", "A. B. {}", "A.-B. {}", "Anna B. {}", "{}, Anna B."]
LAYOUTS = [
    "{authors} {year}, Ex. Phys. Rev., {volume}, {page}",
    "{authors}, Ex. Phys. Rev. {volume}, {page} ({year}).",
    "{authors}, Ex. Phys. Rev. {volume} ({year}) {page}",
    "{authors} ({year}). The 21 cm line in 3 steps. Example Reviews, {volume}(4), {page}-99999.",
    '{authors}, "On rings," Example Reviews, vol. {volume}, no. 2, pp. {page}--99999, May {year}.',
]


@given(
    st.lists(NAMES, min_size=1, max_size=5),
    st.sampled_from(NAME_STYLES),
    st.sampled_from(LAYOUTS),
    st.integers(1850, 2030),
    st.integers(1, 999),
    st.integers(1, 9999),
)
def test_styles_give_the_same_fields(names, style, layout, year, volume, page):
    written = [style.format(name) for name in names]
    authors = " & ".join(filter(None, [", ".join(written[:-1]), written[-1]]))
    readings = list(citation.readings(Reference(layout.format(authors=authors, year=year, volume=volume, page=page))))
    assert (year, str(volume), str(page), [KEYS.get(name, name.lower()) for name in names]) in [
        (each.year, each.volume.digits, each.page.digits, [name.key for name in each.authors.people])
        for each in readings
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("(doi:10.5555/0040-1951(75)90102-X).", ("10.5555/0040-1951(75)90102-x", "", "")),
        ("\\doi{10.5555/abc.1}, 2001", ("10.5555/abc.1", "", "")),
        ("10.5555/j.2008.1412.3456", ("10.5555/j.2008.1412.3456", "", "")),
        ("doi:10.48550/arXiv.2203.99003", ("", "2203.99003", "")),
        ("arxiv.org/abs/math.GT/0309901v2", ("", "math/0309901", "")),
        ("ascl:1099.060", ("", "ascl:1099.060", "")),
        ("2000astro.ph..3981G", ("", "astro-ph/0003981", "2000astro.ph..3981G")),
        ("https://doi.org/10.5555/0004‐637X/1/43/meta", ("10.5555/0004-637x/1/43", "", "")),
        ("arXiv: 1203. 9901", ("", "1203.9901", "")),
        ("In Proc. CVPR 2011. 1234-1240", ("", "", "")),
        ("10.5555/a%00b", ("10.5555/a", "", "")),
        ("A&A 594, 2016.13", ("", "", "")),
        ("doi:10.5555/978-3-000-11111_ 7.", ("10.5555/978-3-000-11111_7",)),
        ("doi:10.5555/978-3-000-11111 _7", ("10.5555/978-3-000-11111_7",)),
        ("[PubMed: 123456]", ("", "", "", "123456")),
        ("https://pubmed.ncbi.nlm.nih.gov/123456/ PMCID: PMC77", ("", "", "", "123456")),
        ("ISBN-10: 0-306-40615-2", ("", "", "", "", "9780306406157")),
        ("Wiley, 978-0-306-40615-7.", ("", "", "", "", "9780306406157")),
        ("ISBN 978-0-306-40615-8", ()),
    ],
)
def test_identifiers(text, found):
    assert identifiers.extract(text)[0] == identifiers.Identifiers(*found)


def test_fields_are_given_as_printed():
    text = "Nair U, Roth B. 2001. Soil fungi of a fictional marsh. Ann. Imag. Bot. 8(2):L20-31. doi:10.5555/x1"
    assert split(text) == {
        "authors": "Nair U, Roth B.",
        "year": "2001",
        "title": "Soil fungi of a fictional marsh",
        "journal": "Ann. Imag. Bot.",
        "volume": "8",
        "issue": "2",
        "page": "L20",
        "doi": "10.5555/x1",
    }


def test_an_overlong_entity_is_only_text():
    assert read(f"M&uuml;ller, J. 2001, &#{'0' * 5000};").authors.people[0].key == "muller"
