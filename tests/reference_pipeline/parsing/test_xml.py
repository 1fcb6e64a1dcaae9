from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference_pipeline.parsing.files import parse
from reference_pipeline.reference import Reference


def references(text, name="list.xml"):
    return [citation.reference for paper in parse(name, text.encode()).papers for citation in paper.citations]


def jats(inner, tag="element-citation"):
    return f"<ref><label>7.</label><{tag}>{inner}</{tag}></ref>"


RAO = "<name><surname>Rao</surname><given-names>Priya K</given-names></name>"
PLACE = "<source>JInvA</source><year>2001a</year><volume>12</volume><fpage>L7</fpage><lpage>9</lpage>"


def test_fields_and_text():
    editors = '<person-group person-group-type="editor"><name><surname>Sato</surname></name></person-group>'
    doi = '<pub-id pub-id-type="pmid">99</pub-id><pub-id pub-id-type="doi">doi:10.5555/a</pub-id>'
    title = "<article-title>H<sub>2</sub>O</article-title>"
    assert references(jats(f"{RAO}<etal/>{title}{editors}{PLACE}{doi}")) == [
        Reference(
            "Rao Priya K, et al., H2O, Sato, JInvA, 2001a, 12, L7-9 doi:10.5555/a",
            *("Rao, P. K., et al.", "2001", "JInvA", "12", "", "L7", "H2O", "10.5555/a"),
        )
    ]


@pytest.mark.parametrize(
    ("parser", "markup"),
    [
        ("APS", "<ref><jcite><refauth>P. Rao</refauth>, <jtitle>JInvA</jtitle> <volume>12</volume>, "
         "<pages>101</pages> (<date>2001</date>)</jcite></ref>"),
        ("ELSEVIER", "<ce:bib-reference><sb:reference><sb:author><ce:surname>Rao</ce:surname></sb:author><sb:host>"
         "<sb:maintitle>JInvA</sb:maintitle><sb:volume-nr>12</sb:volume-nr><sb:date>2001</sb:date></sb:host>"
         "<sb:comment>x</sb:comment></sb:reference><ce:source-text>Rao, JInvA 12 (2001) 101</ce:source-text>"),
        ("NATURE", "<reftxt><refau><snm>Rao</snm></refau>, <jtl>JInvA</jtl>, 12, 101&ndash;118 ; 2001.</reftxt>"),
        ("CrossRef", "<citation key='a'><author>Rao</author><first_page>101</first_page><volume>12</volume>"
         "<cYear>2001</cYear><journal_title>JInvA</journal_title></citation><citation key='b'/>"),
        ("ICARUS", "<CITATION ID=a><AUTHOR><SURNAME>Rao</AUTHOR><DATE>2001</DATE><SERTITLE>JInvA</SERTITLE>"
         "<VID>12</VID><FPAGE>101"),
        ("BLACKWELL", "<bb id='a'><au><snm>Rao</snm></au> <cd>2001</cd> <pubtl>JInvA</pubtl> <vid>12</vid> "
         "<ppf>101</ppf></bb></bb>"),
    ],
)  # fmt: skip
def test_vocabularies_are_told_by_content(parser, markup):
    parsed = parse("fragment.raw", markup.encode())
    (found,) = (citation.reference for citation in parsed.papers[0].citations)
    assert parsed.parser == parser
    assert (found.year, found.journal, found.volume, found.page) == ("2001", "JInvA", "12", "101")
    assert "Rao" in found.authors


def test_an_extension_names_the_publisher_whatever_its_vocabulary_has_become():
    parsed = parse("A.IOP.XML", jats(RAO + PLACE).encode())
    assert (parsed.parser, parsed.papers[0].citations[0].reference.page) == ("IOP", "L7")


def test_one_entry_may_cite_several_works_or_one_work_twice():
    second = "<mixed-citation><source>ibid.</source> <volume>13</volume>, 5 (2002)</mixed-citation>"
    several = f"<ref><mixed-citation>{RAO}{PLACE}</mixed-citation>{second}</ref>"
    twice = (
        f"<ref><mixed-citation>Rao PK, as printed</mixed-citation><element-citation>{PLACE}</element-citation></ref>"
    )
    found = references(several + twice)
    assert [(each.journal, each.volume, each.page) for each in found] == [
        ("JInvA", "12", "L7"),
        ("JInvA", "13", "5"),
        ("JInvA", "12", "L7"),
    ]
    assert found[2].text == "Rao PK, as printed"


def test_a_broken_reference_costs_no_other():
    broken = "<ref><mixed-citation><bold>A & B < C </name><source>cut <volume"
    found = references(jats(RAO + PLACE) + broken + f"<!-- {jats('gone')} -->" + jats(RAO + PLACE))
    assert [each.page for each in found] == ["L7", "", "L7"]
    assert found[1].text.startswith("A & B < C")


def test_entities_are_never_fetched_or_expanded(remote, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    declarations = f'<!ENTITY a SYSTEM "{remote.url}/a"><!ENTITY b SYSTEM "file://{tmp_path}/secret"><!ENTITY c "&b;">'
    document = f'<!DOCTYPE r SYSTEM "{remote.url}/r.dtd" [{declarations}]>' + jats("&a;&b;&c; &Ouml;<![CDATA[<1>]]>")
    assert [each.text for each in references(document)] == ["&a;&b;&c; Ö<1>"]
    assert not remote.requests


def test_each_header_opens_a_paper():
    aps = '<references bibcode="2020A&amp;A...1....{0}A"><ref><jcite><refauth>Rao {0}</refauth></jcite></ref>'
    parsed = parse("a.aps.xml", (aps.format(11) + aps.format(12)).encode())
    assert [(paper.key, len(paper.citations)) for paper in parsed.papers] == [
        ("2020A&A...1....11A", 1),
        ("2020A&A...1....12A", 1),
    ]


@given(st.lists(st.from_regex(r"[A-Zé][a-zø&\"']{1,8}( [<>] [a-z]{1,5})?", fullmatch=True), min_size=1), st.booleans())
def test_titles_come_back_in_order_whether_or_not_tags_are_closed(titles, closed):
    ending = "</article-title></mixed-citation></ref>" if closed else ""
    markup = "".join(f"<ref><mixed-citation><article-title>{escape(title)}{ending}" for title in titles)
    assert [each.title for each in references(markup)] == titles


@pytest.mark.parametrize(
    ("article", "keys"),
    [
        (
            '<article><article-id pub-id-type="doi">10.5555/{0}</article-id><ref><mixed-citation>Rao {0}</ref></article>',
            ["10.5555/1", "10.5555/2"],
        ),
        (
            "<doi_data><doi>10.5555/issue</doi></doi_data><journal_article><doi_data><doi>10.5555/{0}</doi></doi_data>"
            '<citation_list><citation key="a"><unstructured_citation>Rao {0}</citation></journal_article>',
            ["10.5555/1", "10.5555/2"],
        ),
        ("<article><ref><mixed-citation>Rao {0}</ref></article>", ["set.xml#1", "set.xml#2"]),
    ],
)
def test_each_article_of_a_set_keeps_its_own_references(article, keys):
    papers = parse("set.xml", (article.format(1) + article.format(2)).encode()).papers
    assert [paper.key for paper in papers] == keys
    assert [[each.reference.text for each in paper.citations] for paper in papers] == [["Rao 1"], ["Rao 2"]]


@pytest.mark.parametrize(
    ("inner", "place"),
    [
        ("<source>JGR</source><year>1998</year><volume>103</volume><fpage>12,345</fpage>", "1998 JGR 103 12345"),
        ("<source>JInvA</source><year>1998</year><volume>XIV</volume><fpage>2</fpage>", "1998 JInvA 14 2"),
        ("<date-in-citation><year>2020</year></date-in-citation><year>1998</year>", "1998"),
        ("P. Rao, <italic>Dust</italic>, <italic>JInvA</italic>\n<bold>11</bold> (1975) 395", "1975 JInvA 11 395"),
        (f"{PLACE}</mixed-citation>; <mixed-citation><volume>5</volume>, <fpage>6</fpage> (2002)", "2002 JInvA 5 6"),
    ],
)
def test_places_as_publishers_write_them(inner, place):
    found = references(jats(inner, "mixed-citation"))[-1]
    assert " ".join(filter(None, (found.year, found.journal, found.volume, found.page))) == place


def test_a_work_in_two_languages_is_one_reference():
    forms = '<mixed-citation xml:lang="ru">Иванов</mixed-citation><mixed-citation xml:lang="en">Ivanov</mixed-citation>'
    assert references(jats(forms, "citation-alternatives")) == [Reference("Ivanov")]
