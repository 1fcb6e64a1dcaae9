import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference_pipeline.catalogue import loading
from reference_pipeline.reference import Reference
from reference_pipeline.resolving import matching
from reference_pipeline.resolving.service import resolve

DUST, SAMPLE, AGES = "2011JInvA..12..101A", "2014JInvA..15..233O", "2014JInvA..15..251O"
FLARE, MOONS, DISCS = "2018JInvA..19L...7V", "2009ExPhR..44.3021C", "2020ExPhR..55...88D"
BOOK, TALK, THESIS = "1998sims.book.....H", "2016ExCoS.301...45M", "2013PhDT.......901P"
PREPRINT = "2022arXiv220399003F"

MORE = [
    {"bibcode": "2017yCat..10180042E", "author": ["Ek, A."], "title": "Light curves", "page": "J/JInvA/18/42"},
    {"bibcode": "2005sims.book.....H", "author": ["Halvorsen, I."], "title": "Stellar Interiors of Model Stars"},
    {
        "bibcode": "2019JInvA..20A...1N",
        "author": ["Nebula Collaboration", "Ito, K.", "Silva, M."],
        "title": "Nebula results. Overview",
        "pub": "Journal of Invented Astronomy",
        "volume": "20",
        "page": "A1",
    },
    {
        "bibcode": "2019arXiv190199004K",
        "author": ["Kaya, D.", "Brandt, E."],
        "title": "Rings around unreal asteroids",
        "doctype": "eprint",
    },
    {
        "bibcode": "2020ExPhR..55..412K",
        "author": ["Kaya, D.", "Brandt, E."],
        "title": "Rings around unreal asteroids",
        "pub": "Example Physics Reviews",
        "volume": "55",
        "page": "412",
        "alternate_bibcode": ["2019arXiv190199004K"],
    },
    {
        "id": "nair2001",
        "type": "article-journal",
        "author": [{"family": "Nair", "given": "Uma"}],
        "title": "Soil fungi of a fictional marsh",
        "container-title": "Annals of Imaginary Botany",
        "issued": {"date-parts": [[2001]]},
        "volume": 8,
        "page": "1120-31",
    },
    *(
        {"bibcode": f"crowd{number}", "author": ["Wang, L."], "year": 2015, "volume": "70", "page": str(number)}
        for number in range(1, 3 * matching.CROWD)
    ),
]


@pytest.fixture(scope="module", autouse=True)
def _records(catalogue, tmp_path_factory):
    path = tmp_path_factory.mktemp("catalogue") / "more.jsonl"
    path.write_text("\n".join(map(json.dumps, MORE)))
    assert not loading.load([path]).problems


def one(text="", **fields):
    return resolve([Reference(text, **fields)])[0]


@pytest.mark.parametrize(
    ("text", "bibcode"),
    [
        ("Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101", DUST),
        ("[3] N. Abara and P. Lindqvist, J. Inv. Astron. 12, 101 (2011).", DUST),
        ("Abara N, Lindqvist P. Dust lanes in the imaginary galaxy Q 17. J Invent Astron. 2011;12(3):101-18.", DUST),
        ("ABARA, N. AND LINDQVIST, P. (2011) J. INV. ASTR., VOL. 12, PP. 101–118", DUST),
        ("abara n 2011 jinva 12 101", DUST),
        ("Abara, N., Lindqvist, P. 2011, JInvA, 12, io1", DUST),
        ("—. 2011b, JInvA, 12, 101", DUST),
        ("J. Inv. Astron. 12, 101 (2011)", DUST),
        ("https://doi.org/10.5555%2FJINVA.2011.101.", DUST),
        ("https://example.org/doi/10.5555/jinva.2011.101/full?utm_source=x", DUST),
        ("Castellanos, I. et al. (2009), Ex. Phys. Rev., 44(A5), 3,021–3,060.", MOONS),
        ("Castellanos I., Whitfield T. Ex. Phys. Rev. 44, 2009. 3021-3060.", MOONS),
        ("Abara N. 2011, Dust lanes in the imaginary galaxy Q 17, Erratum 2012, JInvA, 12, 101", DUST),
        (DUST, DUST),
        ('Okonkwo A., M\\"{u}ller J., Tanaka R., 2014, JInvA, 15, 251', AGES),
        ("Ada Okonkwo, Jörg Mueller, and Rei Tanaka. A census of fictitious white dwarfs. II. Cooling ages.", AGES),
        ("Okonkwo et al., arXiv:1401.09001v2 [astro-ph.SR]", SAMPLE),
        ("Berg, S. van der & Quispe, M. 2018, JInvAL, 19, 7", FLARE),
        ("Nebula Collaboration 2019, JInvA, 20, A1", "2019JInvA..20A...1N"),
        ("Ito, K. et al. (Nebula Collaboration) 2019, JInvA, 20, A1", "2019JInvA..20A...1N"),
        ("Nair U (2001) Ann. Imag. Bot. 8:1120", "nair2001"),
        ("Wang, L. 2015, 70, 33", "crowd33"),
        ("Ek, A. 2017, VizieR Online Data Catalog, J/JInvA/18/42", "2017yCat..10180042E"),
        ("2017yCat..10180042E", "2017yCat..10180042E"),
        # One slip each: the name, the year, the volume, the page.
        ("Castelanos, I. et al. 2009, ExPhR, 44, 3021", MOONS),
        ("Castellanos, I. et al. 2010, ExPhR, 44, 3021", MOONS),
        ("Castellanos, I. et al. 2009, ExPhR, 4, 3021", MOONS),
        ("Castellanos, I. et al. 2009, ExPhR, 44, 3201", MOONS),
        ("Castellanos, I. et al. 2009, ExPhR, 44, 3040", MOONS),
        ("Castellanos, I., Whitfield, T., Rao, P., Novak, J. 2009, Ex. Phys. Rev., 44", MOONS),
        ("Halvorsen, I. 1998, Stellar Interiors of Model Stars (Oslo: Sample Press)", BOOK),
        ("I. Halvorsen, Stellar interiors of model stars, 2nd ed. (Sample Press, 2005)", "2005sims.book.....H"),
        ("Mbeki, T., & Sato, K. 2016, in Instruments of the Imagination, ed. A. Editor (Lima: Uni), 45", TALK),
        ("Petrov, I. 2013, Ph.D. thesis, University of Nowhere", THESIS),
        ("Ferreira L., Abara N., 2022, arXiv e-prints", PREPRINT),
        ("Dubois, E. 2019, Turbulence in notional accretion disks, preprint", DISCS),
        ("Kaya & Brandt 2019, arXiv:1901.99004", "2020ExPhR..55..412K"),
    ],
)
def test_resolves(text, bibcode):
    found = one(text)
    assert found.bibcode == bibcode, found
    assert 0.8 <= found.score <= 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        "private communication",
        "Okonkwo, A., Müller, J., & Tanaka, R. 2014, JInvA, 15, 267",
        "Okonkwo, A., Müller, J., & Tanaka, R. 2014, JInvA, 15, 231",
        "Okonkwo, A., Müller, J., & Tanaka, R. 2014, A census of fictitious white dwarfs. III. Masses, in press",
        "Okonkwo, A., Müller, J., & Tanaka, R. 2014, JInvA, 15, doi:10.5555/jinva.2014.267",
        "Zimmer, K. 2011, JInvA, 12, 101",
        "Zimmer, K., JInvA 12, 101 (2011)",
        "—. 2011, ExPhR, 12, 101",
        "Abara, N., & Lindqvist, P. 2011, in preparation",
        "Abara, N., & Lindqvist, P. 2011, Dust lanes in the imaginary galaxy Q 17, PhD thesis",
        "Abara N., Lindqvist P., 2012, Erratum: Dust lanes in the imaginary galaxy Q 17 (JInvA, 12, 101), JInvA, 13, 9",
        "Halvorsen, I. 2017, Stellar Interiors of Model Stars, 3rd ed.",
        "Halvorsen, I. 1998, Atmospheres of Cool Supergiants (Oslo: Sample Press)",
        "Petrov, A. 2013, PhD thesis",
        "Ferreira, L., & Abara, N. 2022, arXiv:2203.99004",
        "Ferreira, L., & Abara, N. 2022, JInvA, 23, 5",
        "Zimmer, K., & Roth, B. 1990, ExPhR, 2, 7, doi:10.5555/jinva.2011.101",
        "Wang, L. 2015, 70",
        "Ek, A. 2017, JInvA, 18, 42",
        "Abara, N., & Lindqvist, P. 2011, yCat, J/JInvA/12/101",
        "Zimmer, K. 2022, arXiv:2203.99003",
        "Zimmer, K., & Roth, B. 2011, doi:10.5555/jinva.2011.101",
        "Castellanos, I., Whitfield, T., Rao, P., Novak, J. 2009, ExPhR, in preparation",
        *(
            "Abara N., Lindqvist P. 2011. " + work.format("Dust lanes in the imaginary galaxy Q 17")
            for work in (
                "{} (Corrigendum). JInvA, 12, C1",
                "Retraction: {}",
                "{} [Data set]. Zenodo.",
                "{}. Paper presented at the Annual Meeting, Boston",
                "{}. XXIII. Kinematics. JInvA, submitted",
                "{}0. JInvA, submitted",
            )
        ),
        "Okonkwo A., Müller J., Tanaka R. 2014, A census of fictitious white dwarfs. XII. Cooling ages, in press",
    ],
)
def test_leaves_unresolved(text):
    found = one(text)
    assert (found.bibcode, found.score) == (None, 0), found
    assert found.evidence["reason"]


@pytest.mark.parametrize(
    ("text", "both"),
    [
        ("Okonkwo, A., Müller, J., & Tanaka, R. 2014, JInvA, 15", {SAMPLE, AGES}),
        ("Halvorsen, I., Stellar Interiors of Model Stars", {BOOK, "2005sims.book.....H"}),
    ],
)
def test_a_tie_names_both_records(text, both):
    found = one(text)
    assert found.bibcode is None
    assert {found.evidence["nearest"], found.evidence["rival"]} == both


def test_evidence_and_score_show_a_slip():
    clean, slip = one("Castellanos I. et al. 2009, ExPhR 44, 3021"), one("Castellanos I. et al. 2009, ExPhR 45, 3021")
    assert clean.evidence == dict.fromkeys(["first author", "year", "volume", "page", "journal"], "same")
    assert slip.evidence == clean.evidence | {"volume": "typo"}
    assert clean.score > slip.score > 0


def test_marked_up_fields():
    assert one(authors="Okonkwo, A.", year="2014a", journal="J. Inv. Astron.", volume="15", page="251").bibcode == AGES
    assert one(authors="Castellanos, I.", year="2009", journal="ExPhR", volume="44").bibcode == MOONS
    assert one(authors="Halvorsen I.", year="1998", journal="Stellar Interiors of Model Stars").bibcode == BOOK
    assert one(doi="doi:10.5555/jinva.2014.233").bibcode == SAMPLE
    assert one("Ferreira", arxiv="arXiv:2203.99003").bibcode == PREPRINT


def test_the_text_is_tried_when_the_fields_fail():
    assert one("Abara N., Lindqvist P., 2011, JInvA, 12, 101", authors="Nkechi", volume="2011").bibcode == DUST


def test_order_is_kept_across_batches_and_repeats():
    pages = [1 + number * 7 % 100 for number in range(1200)]
    found = resolve([Reference(f"Wang, L. 2015, 70, {page}") for page in pages])
    assert [each.bibcode for each in found] == [f"crowd{page}" for page in pages]


def test_an_overlong_reference_costs_only_itself():
    long, short = resolve([Reference("Abara, N., " * 10_000), Reference(DUST)])
    assert "longer than" in long.evidence["reason"]
    assert short.bibcode == DUST


PIECES = st.sampled_from(
    [
        *'Abara N. J van & et al. 2011 (2011) 12 101 L7 p. vol - , . : { } \\ $ {!terms} * " ² ٣ İ 王 \0'.split(" "),
        *["10.5555/a,b\\", "arXiv:", "Collaboration", "Dust lanes imaginary galaxy", "JInvA", "${x}", " ", " "],
    ]
)


@settings(max_examples=40)
@given(st.lists(st.lists(PIECES | st.text(max_size=4), max_size=14).map("".join), min_size=20, max_size=20))
def test_any_text_gets_an_answer(texts):
    references = [Reference(text) for text in texts] + [Reference(*texts[:10]), Reference(*texts[10:])]
    found = resolve([*references, Reference(DUST)])
    assert len(found) == len(references) + 1
    assert all(0 <= each.score <= 1 and bool(each.bibcode) == bool(each.score) for each in found)
    assert found[-1].bibcode == DUST
