import pytest

from iaticloud.text import countries


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Ivory Coast", "CI"),
        ("COTE D’IVOIRE", "CI"),
        ("Costa de Marfil", "CI"),
        ("Turkey", "TR"),
        ("turkiye", "TR"),
        ("DRC", "CD"),
        ("Congo (the Democratic Republic of the)", "CD"),
        ("Congo, Dem. Rep.", "CD"),
        ("République démocratique du Congo", "CD"),
        ("Congo (the)", "CG"),
        ("Burma", "MM"),
        ("U.K.", "GB"),
        ("Laos", "LA"),
        ("Tchad", "TD"),
        ("Soudan du Sud", "SS"),
        ("Republic of Korea", "KR"),
        ("St. Vincent & the Grenadines", "VC"),
        ("The Gambia", "GM"),
        ("Niger", "NE"),
        ("Dominica", "DM"),
        ("Kosovo", "XK"),
    ],
)
def test_a_name_gives_its_code(name, code):
    assert countries.code_of_name(name) == countries.code_of(name) == code


@pytest.mark.parametrize("text", ["Korea", "Virgin Islands", "Africa", "", "the", "298", "KE;UG"])
def test_text_without_one_meaning_gives_no_code(text):
    assert countries.code_of(text) is None


def test_a_code_is_not_a_name():
    assert [countries.code_of(text) for text in (" ke ", "KEN", "xkx", "and")] == ["KE", "KE", "XK", "AD"]
    assert [countries.code_of_name(text) for text in ("ke", "and", "car", "us")] == [None] * 4


def test_a_code_gives_its_names():
    assert countries.names_of("ci")[0] == "Côte d'Ivoire"
    assert "Ivory Coast" in countries.names_of("CI")
    assert countries.names_of("ZZ") == ()
    for code in countries.codes():
        assert countries.names_of(code)
        assert countries.code_of(countries.alpha_3_of(code)) == code
