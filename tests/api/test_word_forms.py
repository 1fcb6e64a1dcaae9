import pytest
from hypothesis import given
from hypothesis import strategies as st

from iaticloud.words import forms
from iaticloud.words.number import plurals, singulars
from iaticloud.words.phrases import other_wordings
from solr.analysis import EITHER, fold, words

TOGETHER = """
    borehole/boreholes ngo/ngos city/cities survey/surveys box/boxes church/churches virus/viruses tomato/tomatoes
    crisis/crises child/children woman/women fisherman/fishermen person/people tooth/teeth midwife/midwives
    life/lives calf/calves leaf/leaves criterion/criteria index/indices
    femme/femmes reseau/reseaux hopital/hopitaux travail/travaux enjeu/enjeux jeu/jeux loi/lois
    mujer/mujeres comunidad/comunidades organizacion/organizaciones luz/luces pais/paises ley/leyes joven/jovenes
    acao/acoes cidadao/cidadaos pao/paes hospital/hospitais papel/papeis homem/homens mulher/mulheres perfil/perfis
    organisation/organizations mobilised/mobilized analyse/analyze labour/labor neighbourhood/neighborhoods
    centre/centers kilometres/kilometer programme/programs defence/defense counselling/counseling
    enrolment/enrollment paediatric/pediatric anaemia/anemia diarrhoea/diarrhea catalogue/catalog ageing/aging
"""
APART = """
    organic/organisation universe/university new/news aid/aids good/goods mean/means custom/customs
    economic/economics car/cares plan/planes us/uses not/notes rat/rates sit/sites cas/cases dos/doses mal/mais
    march/marches pari/paris lui/luis sar/sars oman/omen minister/ministeres four/for tour/tor prise/prize
    policy/police farm/farmer filed/filled
"""


@pytest.mark.parametrize("pair", TOGETHER.split())
def test_forms_of_one_word_find_each_other(pair):
    one, other = pair.split("/")
    assert other in forms(one)
    assert one in forms(other)


@pytest.mark.parametrize("pair", APART.split())
def test_different_words_stay_apart(pair):
    one, other = pair.split("/")
    assert other not in forms(one)
    assert one not in forms(other)


ENDINGS = ["", "s", "y", "al", "ao", "em", "z", "sis", "man", "eau", "ion", "ch"]


@given(st.text("abcdehilmnorstu", min_size=1, max_size=8), st.sampled_from(ENDINGS))
def test_number_works_both_ways(stem, ending):
    word = stem + ending
    assert all(word in singulars(plural) for plural in plurals(word))
    assert all(word in plurals(singular) for singular in singulars(word))
    assert forms(word)[0] == word


def test_a_wording_lists_forms_word_by_word():
    assert other_wordings("The Girl’s NGO") == [f"the girl{EITHER}girls ngo{EITHER}ngos"]
    assert other_wordings("the news") == []


def test_words_lose_articles_accents_and_soft_hyphens():
    assert words("L’E\u0301te\u0301 re\u00adturns.Straße") == ["ete", "returns", "strasse"]


@given(st.text("aLsdÉßΣς1.,_'’ -\u0301\u00ad\u200b教"))
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)
