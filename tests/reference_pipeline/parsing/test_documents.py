"""Reference lists in PDF, Word, TEI, RIS and BibTeX, and whole manuscripts."""

import io
import zipfile

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas

from harness import typesetting
from reference_pipeline.parsing import pdf_text, word
from reference_pipeline.parsing.files import parse
from reference_pipeline.parsing.papers import Unreadable

LIST = [
    f"{surname}, N., & Müller, P. ({1990 + n}). Tides of paper moons{', and of toy planets' * (n % 5)}. Toy Letters, {n + 1}, 10-19."
    for n in range(20)
    for surname in ("Abara", "van der Ek", "Ost", "Lindqvist")
]
FEW = LIST[:4]


def texts(name, content):
    [paper] = parse(name, content).papers
    return [citation.reference.text for citation in paper.citations]


def drawn(*pages, **options):
    """A PDF of pieces of text, each with its x, its y and perhaps its font."""
    output = io.BytesIO()
    canvas = Canvas(output, **options)
    for page in pages:
        for text, x, y, *font in page:
            canvas.setFont(*font or ["Times-Roman"], 8)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def column(lines, x=60, y=780):
    return [(line, x, y - 10 * at) for at, line in enumerate(lines)]


@pytest.mark.parametrize("style", typesetting.STYLES)
@pytest.mark.parametrize("columns", [1, 2])
def test_a_typeset_manuscript_gives_its_list_and_nothing_else(style, columns):
    assert texts("paper.pdf", typesetting.manuscript(LIST, style, columns, appendix="A Proofs")) == LIST


def test_columns_that_are_drawn_row_by_row():
    short = [f"[{n}] K. Ek, Toy Lett. {n}, 10 (2001)." for n in range(1, 13)]
    rows = zip(column(["References", *short[:5]]), column(short[5:11], x=320), strict=True)
    assert texts("a.pdf", drawn([piece for row in rows for piece in row])) == [
        each.partition(" ")[2] for each in short[:11]
    ]


def test_superscript_numbers_are_labels():
    listed = [f"K. Ek, Toy Lett. {n}, 10 (2001)." for n in range(1, 5)]
    assert texts("a.pdf", drawn(column(f"{n}{text}" for n, text in enumerate(listed, 1)))) == listed


def test_line_numbers_are_left_out():
    lines = ["References", *FEW, "Appendix", typesetting.PROSE[:90]]
    rows = zip(column(map(str, range(210, 217)), x=30), column(lines), strict=True)
    assert texts("a.pdf", drawn([piece for row in rows for piece in row])) == FEW


def test_a_numbered_list_needs_no_heading_and_goes_on_after_a_figure():
    numbered = [f"[{n}] {text}" for n, text in enumerate(FEW, 1)]
    first = column([typesetting.PROSE[:90], "[1] is where this began.", *numbered[:2]])
    assert texts("a.pdf", drawn(first, column(["Figure 2: Tides in 2001", "of two moons.", *numbered[2:]]))) == FEW


def test_a_heading_in_the_font_of_the_lists_own_ends_it():
    headings = [("References", 60, 790, "Times-Bold")], [("B More results", 60, 600, "Times-Bold")]
    page = [*headings[0], *column(LIST[:8]), *headings[1], *column([typesetting.PROSE[:90]], y=590)]
    assert texts("a.pdf", drawn(page)) == LIST[:8]


def test_a_hyphen_that_ends_a_line_is_taken_out():
    page = column(["References", "[1] K. Ek, Tides of pa-", "per moons, Toy Lett. 3, 10-", "19 (2001)."])
    assert texts("a.pdf", drawn(page)) == ["K. Ek, Tides of paper moons, Toy Lett. 3, 10-19 (2001)."]


def saved(document):
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


def zipped(**parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, markup in parts.items():
            archive.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="urn:w">{markup}</w:{name}>')
    return output.getvalue()


def paragraph(text):
    return f"<w:p><w:r><w:t>{text.replace('&', '&amp;')}</w:t></w:r></w:p>"


@pytest.mark.parametrize(
    ("after", "style"), [("Appendix A: Data", None), ("Proofs", "Heading 1"), ("Table 1. Moons", None)]
)
def test_a_word_manuscript_gives_its_list(after, style):
    document = docx.Document()
    document.add_paragraph(typesetting.PROSE)
    document.add_heading("5. References")
    for number, text in enumerate(FEW, 1):
        document.add_paragraph(f"{number}.\t{text}")
    document.add_paragraph(after, style)
    document.add_paragraph(typesetting.PROSE)
    assert texts("paper.docx", saved(document)) == FEW


def test_word_is_read_with_its_changes_accepted_and_its_controls_open():
    changed = "<w:p><w:r><w:t>Ek, K. </w:t></w:r><w:del><w:r><w:t>1999</w:t></w:r></w:del><w:ins><w:r><w:t>2001</w:t></w:r></w:ins></w:p>"
    body = f"{paragraph('Bibliography')}<w:sdt><w:sdtContent>{paragraph(LIST[0])}{changed}</w:sdtContent></w:sdt>"
    assert texts("a.docx", zipped(document=body)) == [LIST[0], "Ek, K. 2001"]


def test_without_a_list_the_footnotes_are_the_references():
    notes = "".join(f"<w:footnote>{paragraph(text)}</w:footnote>" for text in ("", LIST[0], "Ibid., p. 44."))
    [paper] = parse("a.docx", zipped(document=paragraph(typesetting.PROSE), footnotes=notes)).papers
    assert [(each.works or [each.reference])[0].text for each in paper.citations] == [LIST[0], LIST[0]]


def test_a_list_in_plain_text_ends_at_the_appendix():
    text = "\n".join([typesetting.PROSE, "References", *FEW, "APPENDIX 1", typesetting.PROSE])
    assert texts("paper.txt", text.encode()) == FEW


@pytest.mark.parametrize("line", ["Appendix to the Journals of Toyland (1901)", "Supplementary Material"])
def test_a_line_that_references_follow_does_not_end_the_list(line):
    assert texts("list.txt", "\n".join([line, *FEW, line, *LIST[4:8]]).encode())[-4:] == LIST[4:8]


TEI = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><sourceDesc><biblStruct>
<analytic><title>The citing paper</title></analytic><idno type="DOI">10.5555/own</idno></biblStruct></sourceDesc></fileDesc></teiHeader>
<text><body><p>See <ref type="bibr" target="#b0">[1]</ref>.</p></body><back><div type="references"><listBibl>
<biblStruct xml:id="b0"><analytic><title level="a" type="main">Paper moons</title>
<author><persName><forename type="first">K</forename><surname>Öst</surname></persName></author>
<idno type="DOI">10.5555/moon_1</idno><idno type="PMID">123</idno></analytic>
<monogr><title level="j">Toy Letters</title><imprint><biblScope unit="volume">12</biblScope><biblScope unit="issue">3</biblScope>
<biblScope unit="page" from="101" to="109"/><date type="published" when="2011-05"/></imprint></monogr></biblStruct>
<biblStruct xml:id="b1"><monogr><title level="m">Toy lattices</title><author><persName><forename>Eno</forename><surname>Hal</surname></persName></author>
<idno type="ISBN">0-306-40615-2</idno><imprint><date when="2015"/></imprint></monogr></biblStruct>
</listBibl></div></back></text></TEI>"""
RIS = """Provider: a database

TY  - JOUR
AU  - Öst, K.
TI  - Paper
  moons
T2  - Toy Letters
PY  - 2011/05//
VL  - 12
IS  - 3
SP  - 101
EP  - 109
DO  - 10.5555/moon_1
DB  - PubMed
AN  - 123
ER  -

TY  - BOOK
AU  - Hal, E.
TI  - Toy lattices
PY  - 2015
SP  - 320
SN  - 0-306-40615-2"""
BIBTEX = r"""% Encoding: UTF-8
@string{tl = "Toy Letters"}
@article{a, author = {K. {\"O}st}, title = {Paper {m}oons}, journal = tl, year = 2011, volume = 12, number = 3,
  pages = {101--109}, doi = {10.5555/moon\_1}, pmid = 123}
@book{b, author = {Hal, E.}, title = {Toy lattices}, year = 2015, isbn = {0-306-40615-2}, publisher = {Toy Press}}"""


@pytest.mark.parametrize(
    ("parser", "text"), [("TEI", TEI), ("RIS", RIS), ("BibTeX", BIBTEX)], ids=["tei", "ris", "bib"]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_marked_up_formats_give_the_same_references(parser, text, encoding):
    parsed = parse("list.txt", text.replace("\n", "\r\n").encode(encoding))
    article, book = (citation.reference for citation in parsed.papers[0].citations)
    assert parsed.parser == parser
    assert article.text == "Öst, K. 2011, Paper moons, Toy Letters, 12, 101, doi:10.5555/moon_1, PMID 123"
    assert (article.journal, article.volume, article.issue, article.page) == ("Toy Letters", "12", "3", "101")
    assert book.text == "Hal, E. 2015, Toy lattices, ISBN 9780306406157"


def test_tei_names_the_citing_paper_by_its_doi():
    assert parse("a.tei.xml", TEI.encode()).papers[0].doi == "10.5555/own"


def test_a_broken_bibtex_entry_is_kept_as_text():
    broken = "@article{c, author = {Ek, K., title = {Tides}, year = 1999\n"
    first, *rest = texts("a.bib", (broken + BIBTEX).encode())
    assert (first.startswith("Ek, K., Tides, 1999"), len(rest)) == (True, 2)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: drawn([]), "without a text layer"),
        (lambda: drawn(column(FEW), encrypt="secret"), "password"),
        (lambda: drawn(column(FEW))[:300], "damaged"),
        (lambda: drawn(column([typesetting.PROSE[:90]] * 5)), "No reference list"),
        (lambda: drawn(*[[]] * (pdf_text.MOST_PAGES + 1)), "more than 2,000 pages"),
        (lambda: zipped(document=paragraph(typesetting.PROSE)), "No reference list"),
        (lambda: zipped(document=" " * (word.LARGEST_PART_MB << 20)), "unpacks to more than"),
        (lambda: zipped(document="<w:p>"), "damaged"),
        (lambda: zipped(styles=""), "no Word document"),
        (lambda: b"\xd0\xcf\x11\xe0 2001", "old format"),
        (lambda: TEI[:-20].encode(), "not well-formed"),
    ],
)
def test_what_cannot_be_read_names_the_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        parse("a", make())
