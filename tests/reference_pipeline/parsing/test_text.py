import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iaticloud.errors import Refused
from reference_pipeline.parsing.files import MAX_REFERENCE_CHARACTERS, parse
from reference_pipeline.parsing.papers import Unreadable

LIST = [
    "Abara, N., Lindqvist, P., Castellanos, I., Whitfield, T., & Rao, P. 2011, Journal of Invented Astronomy, 12, 101",
    "van der Berg, S., & Quispe, M. 2018, JInvA, 19, L7, doi:10.5555/jinva.2018.l7",
    "Müller, J. 1998, Stellar Interiors of Model Stars (Nowhere: Example Press)",
    "Example Collaboration, Okonkwo, A., Tanaka, R., et al. 2014, Example Physics Reviews, 44, 3021",
]


def texts(content, name="list.txt"):
    papers = parse(name, content if isinstance(content, bytes) else content.encode()).papers
    return [citation.reference.text for paper in papers for citation in paper.citations]


@given(
    st.permutations(LIST),
    st.sampled_from(["", "[{}] ", "{}. ", "({}) ", "{}) ", "{}\t", "• ", "- "]),
    st.sampled_from([60, 72, 100, 1000]),
    st.sampled_from(["", "    "]),
    st.sampled_from(["\n", "\n\n", "\r\n"]),
    st.sampled_from(["", "References\n", "My reading list\n", "An invented paper\n\nREFERENCES\n\n"]),
)
def test_layout_does_not_change_the_references(references, label, width, indent, gap, heading):
    entries = (
        textwrap.fill(label.format(number) + text, width, subsequent_indent=indent)
        for number, text in enumerate(references, 1)
    )
    assert texts(heading + gap.join(entries)) == references


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_encodings(encoding):
    assert texts("\n".join(LIST).encode(encoding)) == LIST


def test_tagged_file_with_several_papers():
    parsed = parse(
        "x.raw",
        b"% a comment\n%R 2020JInvA..21....1A\n%B An abstract of 1999,\nwrapped.\n%Z Rao, P. 2001, JInvA, 2, 3\n"
        b"%I ORIGINAL: YES\n%R 2020JInvA..21....9B\n%T No list\n%R 2020JInvA..21....1A\n%Z\nSato, K. 2002, JInvA, 3, 4",
    )
    assert [(paper.key, [each.reference.text for each in paper.citations]) for paper in parsed.papers] == [
        ("2020JInvA..21....1A", ["Rao, P. 2001, JInvA, 2, 3", "Sato, K. 2002, JInvA, 3, 4"]),
        ("2020JInvA..21....9B", []),
    ]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("2020JInvA..21....1A.ref.ocr.txt", "2020JInvA..21....1A"),
        ("2020-reading-list-a.txt", "2020-reading-list-a.txt"),
    ],
)
def test_a_file_with_no_header_is_keyed_by_its_name(name, key):
    assert parse(name, LIST[0].encode()).papers[0].key == key


@pytest.mark.parametrize(
    ("first", "second", "filled"),
    [
        ("Rao, P., & Sato, K. 2001a, JInvA, 2, 3", "———. 2001b, JInvA, 2, 9", "Rao, P., & Sato, K. 2001b, JInvA, 2, 9"),
        ("Rao P., 2001, JInvA, 2, 3", "---2002, JInvA, 3, 9", "Rao P., 2002, JInvA, 3, 9"),
        (
            "P. Rao and K. Sato, J. Inv. Astron. 2, 3 (2001).",
            "___, J. Inv. Astron. 4, 5 (2003).",
            "P. Rao and K. Sato, J. Inv. Astron. 4, 5 (2003).",
        ),
    ],
)
def test_ditto_authors(first, second, filled):
    assert texts(f"{first}\n{second}") == [first, filled]


def test_run_on_and_misread_numbering():
    assert texts(
        "References:1) Rao, P. (1982) JInvA 8, 9. 2) Lind-\nqvist, P. (1980) JInvA 5 (3), 82-\n88. 3) Sato"
    ) == [
        "Rao, P. (1982) JInvA 8, 9.",
        "Lindqvist, P. (1980) JInvA 5 (3), 82-88.",
        "Sato",
    ]
    assert len(texts("(I) P. Rao, 1, 2, 1990.\n(2) K. Sato, 3, 4,\n(1991)\n(3) A. Ba, 1992.\n(i4) B. Ca, 1993.")) == 4


def test_one_a_line_in_any_script():
    written = ["Иванов И. И., Астрон. журн. 12, 101 (2001)", "山田太郎, 天文月報 第 94 巻 3 号, 101-118 (2001)"] * 2
    assert texts("\n".join(written)) == written


def test_a_list_of_identifiers():
    identifiers = ["10.5555/jinva.2011.101", "arXiv:1911.09002", "2014JInvA..15..233O", "https://doi.org/10.5555/x"]
    assert texts("\n".join(identifiers)) == identifiers


def test_entities_and_accents():
    written = (
        r"M&uuml;ller, J., Ib\'a\~{n}ez, R., \& Ba\l uci\'{n}ska, M. 2001, {\it A&amp;A} {\bf 3}, 4 http://x/?a&sect=2"
    )
    assert texts(written) == ["Müller, J., Ibáñez, R., & Bałucińska, M. 2001, A&A 3, 4 http://x/?a&sect=2"]


def test_pairs_in_both_orders():
    parsed = parse(
        "links.pairs",
        b"# a comment\n2020JInvA..21....1A;2011JInvA..12..101A;Abara 2011\n2020JInvA..21....1A;;Rao (2003)\n"
        b"2014JInvA..15..233O\t2021JInvA..22....5B\nno pair\n",
    )
    assert [
        (paper.key, [(each.bibcode, each.reference.text) for each in paper.citations]) for paper in parsed.papers
    ] == [
        ("2020JInvA..21....1A", [("2011JInvA..12..101A", "Abara 2011 2011JInvA..12..101A"), ("", "Rao (2003)")]),
        ("2021JInvA..22....5B", [("2014JInvA..15..233O", "2014JInvA..15..233O")]),
        ("links.pairs", [("", "no pair")]),
    ]


def test_an_overlong_reference_keeps_both_ends():
    (text,) = texts("Abara, N., " * 5000 + "2011, JInvA, 12, 101")
    assert (len(text), text[:9], text[-13:]) == (MAX_REFERENCE_CHARACTERS, "Abara, N.", "InvA, 12, 101")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.raw", b" \n", "empty"),
        ("a.raw", b"%PDF-1.4 2001", "PDF"),
        ("a.raw", b"2001 " + bytes(range(1, 9)) * 20, "not a text file"),
        ("a.txt", b"Dear editor,\nthank you.", "not a reference list"),
        ("a.bib", b'[{"id": "a", "year": 2001}]', "references load"),
        ("a.xml", b"<iati-activities generated='2020'><p>x</p></iati-activities>", "no reference list"),
        ("a.jats.xml", b"<article><body/></article>", "No references"),
        ("a.tex", b"\\begin{document} 2001 \\bibliography{a}", ".bbl"),
    ],
)
def test_unreadable_files_name_the_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        parse(name, content)


FRAGMENTS = (
    "\\bibitem { } [ ] \\ <ref> </ref> <citation <year> <li> <p> & &#0; &#xD800; %R %Z 1. (2) --- 2001 Rao, P. ;"
)


@given(
    st.lists(st.sampled_from([*FRAGMENTS.split(), "\n", " ", "\0"]) | st.text(max_size=3), max_size=40),
    st.sampled_from(["a.raw", "a.jats.xml", "a.html", "a.bbl", "a.pairs"]),
)
def test_any_text_is_parsed_or_refused(fragments, name):
    try:
        found = texts("".join(fragments), name)
    except Refused:
        return
    assert all(text and "\0" not in text and "\n" not in text and text.encode() for text in found)


@pytest.mark.parametrize(
    "layout", ["[1] {}\n[2] {}\n[3] {}\n\nAppendix A\nThe data of 2011, 12, 101.", "References\n{}\n{}\n{}"]
)
def test_a_list_keeps_its_entries_apart_and_ends_at_the_next_section(layout):
    listed = ["Ek, A. (n.d.). Dust.", "Rao, P. (2001). Gas. JInvA, 2, 3.", "1000 Stars Project. (2015). JInvA, 5, 6."]
    (paper,) = parse("list.txt", layout.format(*listed).encode()).papers
    assert [each.reference.text for each in paper.citations] == listed


def test_pairs_as_a_spreadsheet_saves_them():
    citing, cited = "2024JInvA..25....1E", "2011JInvA..12..101A"
    (paper,) = parse("a.pairs", f'"{citing}";"{cited}"\n;;\n{citing},{cited}\n'.encode()).papers
    assert (paper.key, [each.bibcode for each in paper.citations]) == (citing, [cited, cited])


def test_dashes_that_add_authors_stand_for_the_same_ones():
    listed = "Rao, P. 2001, AJ, 1, 2\n---, & Ek, A. 2002, AJ, 3, 4\n---, & Li, B. 2003, AJ, 5, 6\n---. 2004, AJ, 7, 8"
    (paper,) = parse("list.txt", listed.encode()).papers
    authors = [each.reference.text.partition(" 200")[0] for each in paper.citations]
    assert authors == ["Rao, P.", "Rao, P. & Ek, A.", "Rao, P. & Li, B.", "Rao, P. & Li, B."]
