"""Words as people type them find words as publishers wrote them, by every way that they reach Solr."""

import pytest

from solr import analysis
from tests.api.sample import activity, file_of, transaction

TEXTS = {
    "girl": "One girl walks a long way to her school, past the river, the mill and the old stone bridge",
    "girls": "Girls schools: girls, girls, girls",
    "women": "Women’s organizations and labor centers",
    "children": "Children with analyses",
    "french": "L’éducation dans les hôpitaux locaux",
    "spanish": "Mujeres y organizaciones",
    "portuguese": "Ações para jovens",
    "organic": "Organic news of the universe",
    "aids": "AIDS at a new university",
    "joined": "Pits were dug.Latrines follow. Aim:drainage Plan_Culverts_2020 seeds/tools dell'acqua",
    "hidden": "Cholera re\u00adsponse, mos\u200bquito, tent\u200bpegs, vac\u200dcine",
    "scripts": "Εκπαίδευση التَّعْلِيم Отчёт שָׁלוֹם İSTANBUL Straße शिक्षा 教育项目",
    "covid19": "COVID19 relief",
    "covid-19": "COVID-19 relief",
    "covid_19": "Covid 19 relief",
    "code": "Grant QRST2 of 1.5 million",
    "html": "<p>Cr&egrave;ches</p><p>nurseries</p>",
    "elements": "Upper[br]lower",
    "frames": "walking frames",
    "apart": "frames for walking",
}


@pytest.fixture(scope="module")
def api(indexed, tmp_path_factory):
    path = tmp_path_factory.mktemp("words") / "words.xml"
    body = '<recipient-country code="KE"/>' + transaction(3, "2020-03-01", 10)
    # Identifiers are searched too, so they must not hold the words.
    activities = [
        activity(f"XM-A-{number + 100}", "Example", text, "2020-01-01", body, name="Alpha")
        for number, text in enumerate(TEXTS.values())
    ]
    path.write_text(file_of(*activities).replace("[br]", "<br/>"))
    return indexed(path)


def ranked(api, query, core="activity"):
    return [list(TEXTS)[int(identifier[-3:]) - 100] for identifier in api.ranked(query, core)]


def found(api, query, core="activity"):
    return " ".join(sorted(ranked(api, query, core)))


COVID = "covid-19 covid19 covid_19"
SEARCHES = {
    "girl": "girl girls",
    "schools": "girl girls",
    '"girl school"': "girls",
    '"woman organisation"': "women",
    '"labour centre"': "women",
    "child": "children",
    "analysis": "children",
    '"hopital local"': "french",
    "education": "french",
    "mujer": "spanish",
    "organización": "spanish",
    "ação": "portuguese",
    "jovem": "portuguese",
    "organic": "organic",
    "universe": "organic",
    "university": "aids",
    "new": "aids",
    "news": "organic",
    "aid": "",
    "=girl": "girl",
    "=schools": "girls",
    '="girl school"': "",
    '="girls schools"': "girls",
    "organiz*": "spanish women",
    "organis*": "",
    "girl?": "girls",
    "HÔPIT*": "french",
    "ΕΚΠΑΊΔ*": "scripts",
    "plan_culv*": "joined",
    **dict.fromkeys(["dug", "latrine", "drainage", "culverts", "tools", "acqua", "dug.latrines"], "joined"),
    "plan_culverts_2020": "joined",
    "seed/tool": "joined",
    **dict.fromkeys(["response", "mosquito", "tent", "pegs", "vaccines", "vac\u00adcine"], "hidden"),
    "chol\u200bera": "hidden",
    "sponse": "",
    **dict.fromkeys(["εκπαιδευση", "ΕΚΠΑΙΔΕΥΣΗ", "التعليم", "отчет", "שלום", "istanbul", "strasse"], "scripts"),
    **dict.fromkeys(["शिक्षा", "教育"], "scripts"),
    **dict.fromkeys(["covid19", "COVID-19", '"covid 19"', "covid 19", "covid AND 19", "covid"], COVID),
    '"covid19 relief"': COVID,
    '"covid-19 relief"': COVID,
    "crèche": "html",
    "nursery": "html",
    "egrave": "",
    "lower": "elements",
    "qrst": "",
    "qrst-2": "code",
    "1.5": "code",
    "5": "",
    **dict.fromkeys(["“walking frames”", "„walking frame“", "«walking frames»", "‘walking frames’"], "frames"),
    '"walking frames”': "frames",
    "“walking: frames”": "frames",
    '"walking frame"~3': "apart frames",
    "school -girls": "",
    "school -=girls": "girl",
}


@pytest.mark.parametrize(
    ("way", "core"),
    [
        ("q={}", "activity"),
        ("q.op=AND&fq={}", "activity"),
        ("q=description_narrative:({})", "activity"),
        ("defType=edismax&mm=100%&qf=description_narrative^2 iati_identifier activity_status_code&q={}", "activity"),
        ("q={{!edismax qf=description_narrative}}{}", "activity"),
        ("q=activity:({})", "transaction"),
    ],
)
def test_words_find_their_forms_and_nothing_else(api, way, core):
    assert {words: found(api, way.format(words), core) for words in SEARCHES} == SEARCHES


@pytest.mark.parametrize("parser", ["lucene", "edismax", "dismax"])
def test_the_form_as_typed_ranks_first(api, parser):
    assert ranked(api, f"defType={parser}&q=girl") == ["girl", "girls"]
    assert ranked(api, f"defType={parser}&q=girls") == ["girls", "girl"]


def test_patterns_and_fuzzy_terms_see_words_as_published(api):
    assert found(api, "q=/gi.ls/") == "girls"
    assert found(api, "q=mujerez~1") == "spanish"


def test_edismax_counts_a_word_once_whatever_its_forms(api):
    assert found(api, "defType=edismax&mm=2&q=girl bridges universe") == "girl"
    assert found(api, "defType=edismax&mm=100%&q=description_narrative:mujer") == "spanish"
    assert found(api, "defType=dismax&q=“walking frame” (") == "frames"


def test_edismax_still_finds_codes_beside_words(api):
    assert (
        found(api, "defType=edismax&q.op=AND&qf=description_narrative recipient_country_code&q=KE mujer") == "spanish"
    )


@pytest.mark.parametrize("option", ["pf", "pf2"])
def test_phrase_fields_rank_other_forms_too(api, option):
    asked = f"defType=edismax&{option}=description_narrative^500"
    assert ranked(api, f"{asked}&q=walking frame")[0] == "frames"
    assert ranked(api, f"{asked}&q=frame for")[0] == "apart"


def test_other_forms_are_highlighted(api):
    reply = api.json('q="woman organisation"&hl=on&hl.fl=description_narrative')
    [passages] = reply["highlighting"].values()
    assert "<em>Women’s" in passages["description_narrative"][0]


def test_a_total_counts_every_form(api):
    assert api.client.get("/api/v2/totals?q=girl").json()["total"] == 20


def test_python_splits_text_as_solr_does(api):
    for name, text in TEXTS.items():
        as_words = " ".join(analysis.words(text))
        # The index has the first's words both whole and in parts, and the reader takes out the others' markup.
        if name not in ("hidden", "html", "elements"):
            assert name in ranked(api, [("q", f'="{as_words}"')])


def test_a_long_list_of_words_is_answered(api):
    many = " ".join(
        f"word{letter}{other}{last}" for letter in "abcdefghij" for other in "abcdefghij" for last in "klmno"
    )
    assert found(api, f"q=mujer {many}") == "spanish"
    assert found(api, f"defType=edismax&q=mujer {many}") == "spanish"
