"""What an organisation's name can and cannot prove."""

import re
import unicodedata
from functools import lru_cache

from direct_indexing.standard.codes import spelling_key
from iaticloud.text import countries

_BETWEEN_DIGITS = re.compile(r"(?<=\d)[^\w]{1,10}(?=\d)")
_WORD = re.compile(r"[^\W_]+")
_GOVERNMENT = re.compile(r"^government of (the )?| government$", re.IGNORECASE)
_REMARKS = frozenset("anonymous confidential redacted undisclosed unknown unspecified withheld".split())
_LONGEST_COUNTRY = 3  # in words
_LONGEST_ACRONYM = 8
_STEM_LENGTH = 6  # enough to make one word of organisation and organization
_FILLERS = frozenset("and bv de des du et for gmbh inc la limited ltd of on s stichting the".split())
# A name made of these alone, such as Ministry of Health, is borne by another body in each country.
_COMMON_WORDS = frozenset(
    """
    a and d da de del des di do du e el en et for l la le les of s the y
    agence agency agencia authority bank banque board bureau central centre center commission committee council
    department departement direction directorate district embassy federal foundation fund general gobierno gouvernement
    government governments govt institute institution institutions local min ministere ministerio ministry ministries
    municipality nacional national nationale office provincial public publica publique regional republic secretaria
    secretariat service services state university
    affaires affairs agricultura agriculture ambiente commerce cooperation culture defence development developpement
    economia economic economie economy educacao educacion education energy environment environnement etrangeres
    exteriores external family finance finances finanzas fisheries food foreign forestry hacienda health higher home
    industry infrastructure interior internal irrigation justice labor labour livestock medio natural plan planning
    population relaciones resources rural salud sanitation sante saude science social statistics technology tourism
    trade transport water welfare women works youth
    beneficiaries civil community company consultant consultants contractor country cross donor donors implementing
    individual individuals international misc miscellaneous multiple name ngo ngos organisation organisations
    organization organizations other others partner partners private recipient red redacted sector society staff
    supplier suppliers undisclosed various vendor vendors withheld
    moa moe mof mofa moh mfa
    """.split()
)


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """Equal for spellings of one name. What stands between digits is kept, as XM-1-2 and XM-12 are two references."""
    plain = unicodedata.normalize("NFKD", name).replace("&", "and")
    return "-".join(map(spelling_key, _BETWEEN_DIGITS.split(plain)))


@lru_cache(maxsize=1 << 16)
def telling_words(name: str) -> frozenset[str]:
    """The words that could tell this organisation from others."""
    return frozenset(_words(name)) - _COMMON_WORDS


def names_within(name: str) -> list[str]:
    """The names in one that lists several, as the European Commission's do: "World Food Programme*Programme...".

    A lone word after the first name is an acronym or a place, which others have too.
    """
    first, *others = name.split("*")
    return [first.strip(), *(other.strip() for other in others if len(_words(other)) > 1)]


def is_damaged(name: str) -> bool:
    """Whether the name has lost letters to a wrong encoding."""
    return "\ufffd" in name


def untidiness(name: str) -> tuple[object, ...]:
    """Sorts the spelling of a name that reads best first: whole, in mixed case, and with its blanks and accents."""
    is_in_one_case = name.isupper() or name.islower()
    return is_damaged(name), "*" in name, is_in_one_case, -len(_words(name)), name.isascii(), len(name)


def is_common(name: str) -> bool:
    """Whether many organisations could bear the name."""
    return not telling_words(name)


def is_a_country(name: str) -> bool:
    """Whether the name is a country's or its government's, which may stand for any of its public bodies."""
    return countries.code_of_name(_GOVERNMENT.sub("", name)) is not None


def is_a_remark(name: str) -> bool:
    """Whether the name says that the real one is not given, as "Government - Country unknown" does."""
    return not _REMARKS.isdisjoint(_words(name))


def is_family_name_of(name: str, member: str) -> bool:
    """Whether `member` ends with a country, and the name is a part of it without that: GOAL, of GOAL UK."""
    words, country = split_off_country(member)
    mine, my_country = split_off_country(name)
    return bool(country) and country != my_country and bool(mine) and set(mine) <= set(words)


def split_off_country(name: str) -> tuple[list[str], str | None]:
    """The name's words without fillers, and without any country that ends it; and that country's code."""
    words = [word for word in _words(name) if word not in _FILLERS]
    for length in range(min(_LONGEST_COUNTRY, len(words) - 1), 0, -1):
        ending = " ".join(words[-length:])
        # Only in capitals is it a code: CAN is Canada, and "can" is a word.
        is_code = len(ending) <= 3 and ending.upper() in _WORD.findall(name)
        if code := countries.code_of_name(ending) or (is_code and countries.code_of(ending)):
            return words[:-length], code
    return words, None


def are_alike(one: str, other: str) -> bool:
    """Whether one name may abbreviate the other, or they differ only in spelling, legal form or an added acronym.

    Any other added word may name a sister, as in Concern Worldwide US.
    """
    if _abbreviates(one, other) or _abbreviates(other, one):
        return True
    mine, theirs = _stems(one, other), _stems(other, one)
    return bool(mine) and mine == theirs


def share_a_word(one: str, other: str) -> bool:
    """Whether two names have a telling word in common, or a word of the first may abbreviate the other."""
    return any(word in telling_words(other) or _abbreviates(word, other) for word in telling_words(one))


def _stems(name: str, other: str) -> set[str]:
    """The starts of the name's words, without an acronym of the other name."""
    stems = set()
    for word in set(_words(name)) - _FILLERS:
        is_acronym = word not in _words(other) and len(word) > 2 and _abbreviates(word, other)
        if not is_acronym:
            stems.add(word[:_STEM_LENGTH])
    return stems


def _abbreviates(short: str, long: str) -> bool:
    """As UNICEF does United Nations Children's Fund: it starts alike, and its letters come in order."""
    acronym, spelt_out = name_key(short), name_key(long)
    if not 1 < len(acronym) <= _LONGEST_ACRONYM or not spelt_out.startswith(acronym[0]):
        return False
    if acronym in _words(long) and f"({acronym})" not in long.casefold():
        # GOAL is a word of GOAL UK, and its sisters have it too.
        return False
    letters = iter(spelt_out)
    return all(letter in letters for letter in acronym)


def _words(name: str) -> list[str]:
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return _WORD.findall(unaccented.casefold())
