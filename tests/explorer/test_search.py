"""The search box and a total's `q`, which must agree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from direct_indexing.explorer.search_page import search_in_words
from direct_indexing.explorer.shared import search_box as words
from direct_indexing.search.meaning import understood
from direct_indexing.search.solr_query import activity_query
from iaticloud.errors import Refused
from tests.direct_indexing.support import activity, iati, index_paths, totals, transaction, write
from tests.explorer.pages import figure, link, section, text, titles, visit


def described(words):
    return f"<description><narrative>{words}</narrative></description>"


def place(code):
    return f'<recipient-country code="{code}"/>'


def partner(name):
    return f'<participating-org role="1"><narrative>{name}</narrative></participating-org>'


BODIES = {
    "Frames": described("Fitting walking frames") + place("CI"),
    "Glasses": described("Help with reading glasses") + place("BJ") + place("TR") + place("MW"),
    "School": described("Walking or cycling to school, for the education of girls") + place("SS"),
    "Tusks": described("Ivory is smuggled from the coast, in Africa south of the Sahara") + place("KE"),
    "Cocoa": described("Education on farms in Ghana and Côte d'Ivoire"),
    "Myanmar": "",
    "Long": described("Other matters, " * 40 + "then &lt;latrines&gt; for girls, " + "and more " * 40),
    "World Vision West Bank": described("World Vision works in the West Bank, by the bank, for the world"),
    "Loan": partner("World Bank") + '<sector code="11220"><narrative>Primary education</narrative></sector>',
    "Trust fund of the World Bank for many other purposes": "",
}
# Each is a power of two, so that a total says which activities are in it.
AMOUNTS = {title: 2**power for power, title in enumerate(BODIES)}


@pytest.fixture(scope="module")
def indexed(reset, tmp_path_factory):
    reset()
    activities = [
        activity(f"XM-T-{AMOUNTS[title]}", body + transaction(AMOUNTS[title]), title=title)
        for title, body in BODIES.items()
    ]
    index_paths(*write(tmp_path_factory.mktemp("search"), {"agency/main": iati(*activities)}))


def worth(names):
    return sum(AMOUNTS[title] for title in names.split())


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("girls education", "School"),
        ('"walking frames" OR "reading glasses"', "Frames Glasses"),
        ("walking -frames", "School"),
        ("walking NOT frames", "School"),
        ("walking AND NOT (frames OR glasses)", "School"),
        ("education girls OR farms", "School Cocoa"),
        ("walking AND frames OR reading AND glasses", "Frames Glasses"),
        ("walking (girls OR -education)", "Frames School"),
        ("-world -girls -education", "Frames Glasses Tusks Myanmar"),
        ("walking frame", "Frames"),
        ('walking -=frame -="walking frame"', "Frames School"),
        ("=Turkey", ""),
        ("walking or cycling", "School"),
        ("walking - frames", "Frames"),
        ("frames/walking", "Frames"),
        *(
            (f"{pair[0]}walking or{pair[1]} OR {pair[0]}frames walking{pair[1]}", "School")
            for pair in ("“”", "„“", "«»")
        ),
        *(
            (f"{pair[0]}walking or{pair[1]} OR {pair[0]}frames walking{pair[1]}", "School")
            for pair in ("''", "‘’", "「」")
        ),
        ("Ivory Coast", "Frames"),
        ('"ivory coast"', "Frames"),
        ("cote d’ivoire", "Frames Cocoa"),
        ("Turkey OR Ivory Coast walking", "Frames"),
        ('walking -"Costa de Marfil"', "School"),
        ("Burma", "Myanmar"),
        ("Turquie", "Glasses"),
        ("ivory AND coast", "Tusks"),
        ("africa south of the sahara", "Tusks"),
        ("South Africa", ""),
        ("Soudan", ""),
        ("Soudan du Sud", "School"),
    ],
)
def test_the_box_and_a_total_agree(indexed, typed, found):
    page = visit(q=typed)
    assert sorted(titles(page)) == sorted(found.split())
    assert totals(q=typed)["total"] == worth(found)
    if found:
        assert figure(page) == worth(found)


@pytest.mark.parametrize(
    ("q", "found"),
    [
        ("description_narrative:(girls education)", "School"),
        ("recipient_country_code:(CI TR)", "Frames Glasses"),
        ("recipient_country_code:(CI OR TR) walking", "Frames"),
        ('"fitting frames"~1 OR glasss~1', "Frames Glasses"),
        ("transaction_value:[2 TO 8] w?lking^2", "School"),
        ("{!edismax qf=description_narrative}girls education", "School"),
        ("*:* -title_narrative:world -/edu.*/ -girls", "Frames Glasses Tusks Myanmar"),
    ],
)
def test_a_total_takes_the_apis_syntax(indexed, q, found):
    assert totals(q=q)["total"] == worth(found)


@pytest.mark.parametrize("q", ["titel_narrative:water", "titel:(water)", "(water", "water OR"])
def test_a_total_refuses_a_mistake(indexed, q):
    with pytest.raises(Refused):
        totals(q=q)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("water wells OR pumps -diesel", "with “water” and (“wells” or “pumps”), but without “diesel”"),
        ("(«clean water» OR sanit*", "with the phrase “clean water” or a word that starts with “sanit”"),
        ("NOT a NOT b) OR", "without “a” or “b”"),
        ("Burma's farmers' co-ops", "with “Burma's” and “farmers'” and “co-ops”"),
        ('=girl ="a school"', "with exactly “girl” and exactly “a school”"),
        ("DRC", "with the country Democratic Republic of the Congo (as a recipient or by name)"),
        ("burma", "with the country Myanmar (as a recipient or by name)"),
    ],
)
def test_the_reading_is_said_in_words(typed, said):
    assert search_in_words.sentence(understood(words.query(typed))) == f"Searching for activities {said}."


PIECES = st.sampled_from([*"\"\\/:*?()[]{}^~!+-=&|' “”‘’«`", " AND ", " OR ", " NOT ", "a", "uk", "ivory coast", "水"])


@settings(max_examples=500)
@given(st.lists(PIECES, max_size=14).map("".join))
def test_whatever_is_typed_becomes_valid_syntax(typed):
    query = words.query(typed)
    assert activity_query(query)
    assert search_in_words.sentence(understood(query))


def test_the_deepest_brackets_are_answered(indexed):
    assert titles(visit(q="frames OR zz AND -(" * 16)) == ["Frames"]


def test_the_page_says_how_it_read_the_search(indexed):
    assert "“walking”, but without “frames”" in section(visit(q="walking -frames"), "readback")


def test_titles_and_whole_names_come_before_scattered_words(indexed):
    assert titles(visit(q="World Bank")) == [list(BODIES)[-1], "Loan", "World Vision West Bank"]


def passages(**parameters):
    found = visit(**parameters).find_class("passage")
    return [(text(each.find("small")), [mark.text for mark in each.iter("mark")]) for each in found]


def test_each_result_shows_what_matched(indexed):
    assert passages(q="walk* girls -frames") == [("Description", ["Walking", "girls"])]
    assert passages(q="primary", order="amount") == [("Sector", ["Primary"])]
    assert passages(q="tusks") == [("Title", ["Tusks"])]
    assert passages(q="Turkey") == [("Recipient country", ["Türkiye"])]
    assert passages(q="Malawi") == [("Recipient country", ["Malawi"])]
    assert passages() == []


def test_a_long_passage_is_cut_around_the_match(indexed):
    shown = visit(q="latrines").find_class("passage")[0].find("bdi").text_content()
    assert "then <latrines> for girls" in shown
    assert shown.startswith("… ")
    assert shown.endswith(" …")
    assert len(shown) < 230


def test_a_slip_gets_a_spelling_that_finds_more(indexed):
    page = visit(q="Eduction -cocoa", year="2020")
    assert "It finds 2 activities" in section(page, "respelled")
    assert sorted(titles(visit(link(page, "education -cocoa")))) == ["Loan", "School"]


def test_a_countrys_name_is_not_respelled(indexed):
    # The data has Ghana, which is one letter away.
    assert "Did you mean education OR Gana ?" in section(visit(q="eduction OR Gana"), "respelled")


@pytest.mark.parametrize("state", [{"q": "education"}, {"q": "zzzzzz"}, {"q": "eduction", "country": "TR"}])
def test_no_spelling_is_offered_that_would_not_help(indexed, state):
    assert not visit(**state).find_class("respelled")


def suggested(client, **parameters):
    return [tuple(each.values()) for each in client.get("/api/v2/suggest", parameters).json()["suggestions"]]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("ivory c", ("country", "CI", "Côte d'Ivoire", "Ivory Coast")),
        ("COTE", ("country", "CI", "Côte d'Ivoire", "Côte d'Ivoire")),
        ("niger", ("country", "NE", "Niger", "Niger")),
        ("primary ed", ("sector", "11220", "Primary education", "Primary education")),
        ("primery", ("sector", "11220", "Primary education", "Primary education")),
        ("test ag", ("organisation", "XM-T", "Test agency", "Test agency")),
        ("xm-t", ("organisation", "XM-T", "Test agency", "XM-T")),
        ("bank wor", ("organisation", None, "World Bank", "World Bank")),
    ],
)
def test_names_are_completed(indexed, client, typed, first):
    assert suggested(client, q=typed)[0] == first


def test_completions_can_be_narrowed(indexed, client):
    assert [each[1] for each in suggested(client, q="t", kind="organisation,sector")] == ["XM-T"]
    assert len(suggested(client, q="s", rows=3)) == 3
    assert suggested(client, q="") == suggested(client, q='"*') == []
    assert client.get("/api/v2/suggest", {"q": "eduction"}).json()["spelling"] == "education"
    for mistake in ({"kind": "planet"}, {"rows": "101"}, {"rows": "x"}, {"q": "a" * 301}):
        assert client.get("/api/v2/suggest", mistake).status_code == 400
