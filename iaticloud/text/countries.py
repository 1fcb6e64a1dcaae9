"""Countries by the names that people use: ISO 3166's, in English, French, Spanish and Portuguese, and everyday ones."""

import gettext
import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import NamedTuple

_LANGUAGES = ("fr", "es", "pt", "pt_BR")
_ARTICLES = frozenset({"the", "of", "la", "le", "les", "l", "de", "du", "des", "d", "del", "el", "da", "do", "dos"})
_SHORT_FORMS = {"st": "saint", "ste": "sainte", "rep": "republic", "dem": "democratic", "&": "and"}

# Short forms, former names and usual translations that ISO 3166 lacks.
_EVERYDAY_NAMES = {
    "AE": ("UAE", "Emirates"),
    "BA": ("Bosnia", "Bosnia-Herzegovina", "Bosnie"),
    "BF": ("Burkina",),
    "BN": ("Brunei",),
    "BO": ("Bolivie", "Bolívia"),
    "BY": ("Byelorussia", "Biélorussie"),
    "CD": (
        "Democratic Republic of the Congo",
        "DR Congo",
        "DRC",
        "RDC",
        "RD Congo",
        "Congo DRC",
        "Congo-Kinshasa",
        "Democratic Republic Congo",
        "Zaire",
    ),
    "CF": ("Centrafrique", "RCA"),
    "CG": ("Congo-Brazzaville",),
    "CI": ("Ivory Coast", "Cote dIvoire"),
    "CV": ("Cape Verde",),
    "FK": ("Falkland Islands", "Falklands"),
    "FM": ("Micronesia", "Micronésie"),
    "GB": ("UK", "Great Britain", "Britain", "Grande-Bretagne", "Gran Bretaña"),
    "IR": ("Irão",),
    "KG": ("Kirghizia", "Kirghizstan"),
    "KP": ("DPRK", "DPR Korea", "Corée du Nord", "Corea del Norte", "Coreia do Norte"),
    "KR": ("Corée du Sud", "Corea del Sur", "Coreia do Sul"),
    "LA": ("Lao PDR", "Lao"),
    "MD": ("Moldavie", "Moldavia"),
    "MK": ("Macedonia", "FYROM", "Former Yugoslav Republic of Macedonia", "Macédoine"),
    "MM": ("Burma", "Myanmar (Burma)", "Birmanie", "Birmania"),
    "MO": ("Macau",),
    "NL": ("Holland",),
    "PS": (
        "Palestine",
        "West Bank and Gaza",
        "West Bank and Gaza Strip",
        "Palestinian Territories",
        "Occupied Palestinian Territory",
        "Occupied Palestinian Territories",
        "Territoires palestiniens",
        "Palestina",
    ),
    "RU": ("Russia", "Russie", "Rusia"),
    "SH": ("Saint Helena",),
    "SX": ("Sint Maarten",),
    "SY": ("Syrie", "Siria"),
    "SZ": ("Swaziland", "Suazilandia"),
    "TL": ("East Timor",),
    "TR": ("Turkey", "Turquie", "Turquía"),
    "TW": ("Chinese Taipei",),
    "TZ": ("Tanzanie",),
    "US": ("USA", "États-Unis d'Amérique"),
    "VA": ("Holy See", "Vatican", "Vatican City"),
    "VG": ("British Virgin Islands",),
    "VI": ("US Virgin Islands",),
}


class _Country(NamedTuple):
    alpha_3: str
    names: tuple[str, ...]  # the usual English one first
    translations: tuple[str, ...] = ()


# In IATI's codelist and in use at HDX, but not in ISO 3166-1.
_BEYOND_ISO = {"XK": _Country("XKX", ("Kosovo",)), "AN": _Country("ANT", ("Netherlands Antilles",))}


def code_of(text: str) -> str | None:
    """The two-letter code for a country's name or its two- or three-letter code, in any case. None for other text."""
    return _by_code().get(text.strip().upper()) or code_of_name(text)


def code_of_name(name: str) -> str | None:
    """The two-letter code for a name with one meaning. None for "Korea", and for codes, since "and" is not Andorra."""
    return _by_name().get(_key(name))


def names_of(code: str) -> tuple[str, ...]:
    """Every name that means only the country with this two-letter code, the usual English one first."""
    code = code.upper()
    if code not in _countries():
        return ()
    country = _countries()[code]
    return tuple(name for name in dict.fromkeys(country.names + country.translations) if code_of_name(name) == code)


def alpha_3_of(code: str) -> str:
    """The three-letter code for one of `codes()`."""
    return _countries()[code.upper()].alpha_3


def codes() -> list[str]:
    """The two-letter code of every country."""
    return list(_countries())


@cache
def _countries() -> dict[str, _Country]:
    # Imported late, since it adds to the start of every command.
    import pycountry

    catalogues = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language]) for language in _LANGUAGES]
    countries = {}
    for country in pycountry.countries:
        in_iso = [getattr(country, kind, country.name) for kind in ("common_name", "name", "official_name")]
        everyday = _EVERYDAY_NAMES.get(country.alpha_2, ())
        # Nobody says "Palestine, State of".
        names = (*everyday, *in_iso) if "," in in_iso[0] else (*in_iso, *everyday)
        translations = tuple(catalogue.gettext(name) for catalogue in catalogues for name in in_iso)
        countries[country.alpha_2] = _Country(country.alpha_3, names, translations)
    return countries | _BEYOND_ISO


@cache
def _by_code() -> dict[str, str]:
    return {spelling: code for code, country in _countries().items() for spelling in (code, country.alpha_3)}


@cache
def _by_name() -> dict[tuple[str, ...], str]:
    """A translation never takes an English name from its country."""
    translated = _with_one_meaning({code: country.translations for code, country in _countries().items()})
    return translated | _with_one_meaning({code: country.names for code, country in _countries().items()})


def _with_one_meaning(names_by_code: dict[str, tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    meanings = defaultdict(set)
    for code, names in names_by_code.items():
        for name in names:
            meanings[_key(name)].add(code)
    return {key: found.pop() for key, found in meanings.items() if len(found) == 1}


def _key(name: str) -> tuple[str, ...]:
    """The words that matter, in no order, since ISO has "Korea, Republic of" where others have "Republic of Korea"."""
    decomposed = unicodedata.normalize("NFKD", name).casefold()
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    # U.K. is UK.
    plain = re.sub(r"(?<=\b\w)\.(?=\w\b)", "", plain)
    words = (_SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+|&", plain))
    return tuple(sorted(word for word in words if word not in _ARTICLES))
