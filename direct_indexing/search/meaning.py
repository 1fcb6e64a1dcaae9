"""What a search of activities means, whether it comes from the explorer's box or is a total's `q`.

It is written in the API's syntax, but needs every word, reads AND, OR and NOT as people do, and knows countries' names.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from django.utils.text import slugify

from direct_indexing.search import quotes
from iaticloud import registry
from iaticloud.api.interface import Clause, Group, Term, operators, syntax, terms
from iaticloud.text import countries
from solr.fields import CATCH_ALL, Kind

_SEPARATORS = re.compile(r"[:/\\,;|+&]")
_MOST_WORDS_IN_A_NAME = 9


@dataclass
class Reading(Group):
    """Words that can be found in several ways, which are its clauses."""

    typed: str = ""
    country: str = ""  # the code, if the words are a country's name


def understood(text: str) -> Group:
    """The search as a tree in which one operator joins the clauses of each group. Bad syntax is refused."""
    return Group(_read(syntax.parse(quotes.straightened(text)).clauses, field=""))


def sought(group: Group) -> Iterator[Clause]:
    """The words, phrases and readings that count towards a match, in order. Excluded ones are left out."""
    for clause in group.clauses:
        if clause.sign == "-":
            continue
        if isinstance(clause.value, Group) and not isinstance(clause.value, Reading):
            yield from sought(clause.value)
        else:
            yield replace(clause, operator="")


def countries_in(group: Group) -> list[Reading]:
    """The countries' names among what is sought."""
    return [each.value for each in sought(group) if isinstance(each.value, Reading) and each.value.country]


def as_typed(clause: Clause) -> str:
    """The text of a word, phrase or reading."""
    if isinstance(clause.value, Reading):
        return clause.value.typed
    assert isinstance(clause.value, Term)
    return syntax.unescaped(clause.value.text)


def phrase(text: str, field: str = "") -> Clause:
    """A clause for any text as a phrase."""
    return Clause(Term("phrase", terms.word(text)), field)


def _read(clauses: list[Clause], field: str) -> list[Clause]:
    if not field:
        meaningful = [clause for clause in clauses if not _is_punctuation(clause)] or clauses
        clauses = [_with_parts(clause) for clause in _with_countries(meaningful)]
    elif not _is_text(field):
        clauses = operators.as_choice(clauses)
    return operators.arranged([_with_brackets_read(clause, field) for clause in clauses])


def _with_brackets_read(clause: Clause, inherited: str) -> Clause:
    group, field = clause.value, clause.field or inherited
    if not isinstance(group, Group) or isinstance(group, Reading):
        return clause
    core = registry.cores()["activity"]
    if field not in ("", CATCH_ALL) and field not in core.names:
        # Tied values have their own reader, and the translator names a misspelt field.
        return clause
    return replace(clause, value=replace(group, clauses=_read(group.clauses, field)))


def _is_text(field: str) -> bool:
    return field == CATCH_ALL or registry.cores()["activity"].names[field][0].kind in (Kind.TEXT, Kind.NAME)


def _plain_text(clause: Clause) -> str:
    """The text of a word or phrase with no field, wildcard or other syntax. Empty for any other clause."""
    term = clause.value
    if not isinstance(term, Term) or term.is_exact or not terms.is_plain(term, clause.fuzziness):
        return ""
    if clause.field or clause.fuzziness or clause.boost:
        return ""
    return syntax.unescaped(term.text)


def _is_word(clause: Clause) -> bool:
    return isinstance(clause.value, Term) and clause.value.form == "word" and bool(_plain_text(clause))


def _is_punctuation(clause: Clause) -> bool:
    return _is_word(clause) and not has_words(_plain_text(clause))


def has_words(text: str) -> bool:
    """Whether there is a letter or a digit to search for."""
    return any(map(str.isalnum, text))


def _with_parts(clause: Clause) -> Clause:
    """The index keeps 1,000 whole, but water/sanitation should also find the two words apart."""
    if not _is_word(clause):
        return clause
    typed = _plain_text(clause)
    parts = [phrase(part) for part in _SEPARATORS.split(typed) if has_words(part)]
    if len(parts) < 2:
        return clause
    apart = Clause(Group(operators.joined("AND", _with_countries(parts))))
    return replace(clause, value=Reading(operators.joined("OR", [phrase(typed), apart]), typed=typed))


def _with_countries(clauses: list[Clause]) -> list[Clause]:
    """Each country's name, in quotes or as a run of words, becomes one clause. The longest name wins."""
    spellings = [_spelling(_plain_text(clause)) for clause in clauses]
    written = []
    start = 0
    while start < len(clauses):
        clause, length = clauses[start], 1
        for tried in range(_length_of_run(clauses[start : start + _MOST_WORDS_IN_A_NAME]), 0, -1):
            if code := _codes_by_spelling().get("-".join(spellings[start : start + tried])):
                typed = " ".join(map(_plain_text, clauses[start : start + tried]))
                clause, length = replace(clause, value=_country(code, typed)), tried
                break
        written.append(clause)
        start += length
    return written


def _length_of_run(clauses: list[Clause]) -> int:
    """How many of the clauses are words with only spaces between them. The first always counts."""
    if clauses[0].sign == "-" or not _is_word(clauses[0]):
        return 1
    for length, clause in enumerate(clauses[1:], start=1):
        if clause.operator or clause.sign or not _is_word(clause):
            return length
    return len(clauses)


def _country(code: str, typed: str) -> Reading:
    ways = [phrase(typed), phrase(code, "any_country_code")]
    usual_name = countries.names_of(code)[0]
    if _spelling(usual_name) != _spelling(typed) and not _is_in_another_name(code):
        # Elsewhere it is often an address: the African Development Bank's projects name Côte d'Ivoire.
        ways.append(phrase(usual_name, "title_narrative"))
    return Reading(operators.joined("OR", ways), typed=typed, country=code)


@cache
def _is_in_another_name(code: str) -> bool:
    """Whoever types "Soudan" must not get South Sudan for the word "Sudan"."""
    name = _spelling(countries.names_of(code)[0])
    return any(f"-{name}-" in f"-{spelling}-" and other != code for spelling, other in _codes_by_spelling().items())


@cache
def _codes_by_spelling() -> dict[str, str]:
    """Unlike `countries.code_of_name`, this keeps the words' order: "Africa south of the Sahara" names no country."""
    return {
        _spelling(variant): code
        for code in countries.codes()
        for name in countries.names_of(code)
        for variant in (name, name.replace(" and ", " & "), name.replace("Saint ", "St "), name.replace("'", " "))
    }


def _spelling(text: str) -> str:
    """Without case, accents or punctuation. Text in another script stays as it is, so that none of it is lost."""
    slug = slugify(text)
    if len(slug) < len(slugify(text, allow_unicode=True)):
        return text
    return slug
