"""Turns a client's query into Solr's: public names become fields, and only what is known to be safe is written."""

import re
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import pairwise

from iaticloud.api.protocol import limits
from iaticloud.api.protocol.parameters import Pairs
from iaticloud.api.query import fields, local_params, points, syntax, terms, tied_values
from iaticloud.api.query.edismax import WEIGHTED_FIELD, Edismax
from iaticloud.api.query.functions import FunctionReader
from iaticloud.api.query.scope import Scope
from iaticloud.api.query.syntax import BadSyntax, Clause, Embedded, Group, Range, Term
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from iaticloud.words.phrases import run_together
from solr.analysis import fold
from solr.client import quoted
from solr.errors import SolrRejected
from solr.fields import CATCH_ALL, Core
from solr.joins import join

EVERYTHING = "*:*"
NOTHING = "(+*:* -*:*)"
NO_DUPLICATES = "-duplicate:true"
RELEVANCE_FIELDS = ("qf", "pf", "pf2", "pf3")
RELEVANCE_NUMBERS = ("mm", "ps", "ps2", "ps3", "qs", "tie")
RELEVANCE_OPTIONS = (*RELEVANCE_FIELDS, *RELEVANCE_NUMBERS, "bq", "bf", "boost")

_PARSER_OPTIONS = {
    "lucene": ("df", "q.op"),
    "edismax": ("df", "q.op", *RELEVANCE_OPTIONS),
    "dismax": ("df", "q.op", *RELEVANCE_OPTIONS),
    "term": ("f",),
    "field": ("f",),
    "prefix": ("f",),
    "terms": ("f", "separator"),
    "func": (),
    "frange": ("l", "u", "incl", "incu"),
    "boost": ("b",),
    "join": ("from", "to", "fromIndex"),
    "geofilt": points.CIRCLE_OPTIONS,
    "bbox": points.CIRCLE_OPTIONS,
}
_PLAIN_WORDS = re.compile(rf'([+-]?)(?:(=?)("[^"]*"|{syntax.CURLY_QUOTED})|([^\s"]+))')


class Translator(Scope):
    """Writes a request's queries for Solr. `parameters` are the request's, for `$references`, `df` and `q.op`."""

    def __init__(self, core: Core, parameters: Mapping[str, str] | None = None) -> None:
        super().__init__(core, parameters or {})
        self._edismax: Edismax | None = None  # while its text is being translated
        self.operator = _operator(self._parameters.get("q.op", "OR"))
        self._default_field = self._parameters.get("df", "")

    def function(self, text: str) -> str:
        """Returns a function as Solr gets it."""
        return FunctionReader(self, text).function()

    def sort(self, text: str) -> list[str]:
        """Returns a sort's keys as Solr gets them, each with its direction."""
        return FunctionReader(self, text, "sort").sort()

    def query(self, text: str) -> str:
        """Returns a query that is safe as `q` or `fq`, or in brackets as part of one. It does not hide duplicates."""
        return self._counted(self._parsed(local_params.read(text, self.look_up)))

    def tree(self, group: Group) -> str:
        """Like `query`, for one that has been parsed already."""
        return self._counted(self._group(group, self._default_field) or EVERYTHING)

    def filter(self, text: str) -> str:
        """Like `query`, and keeps the tags by which a facet can leave the filter out."""
        given = local_params.read(text, self.look_up)
        return local_params.write(given.labels("tag"), self._counted(self._parsed(given)))

    def edismax(self, text: str, given: Pairs, with_syntax: bool = True) -> tuple[str, Pairs]:
        """An edismax query and its options for Solr, from a search box's text and the client's options.

        Such text is never a mistake: what is not valid syntax is taken as words.
        """
        search = Edismax(self.core, [(name, self.relevance_option(name, value)) for name, value in given])
        forgiving = copy(self)
        forgiving._edismax, forgiving._default_field = search, ""
        if with_syntax:
            with suppress(BadSyntax):
                return forgiving._group(syntax.parse(text), ""), search.for_solr()
        search.words.clear()
        return forgiving._group(_as_plain_words(text), ""), search.for_solr()

    def relevance_option(self, name: str, value: str) -> str:
        """Returns the value of one of edismax's options as Solr gets it."""
        if name in RELEVANCE_FIELDS:
            return self._weighted_fields(name, value)
        if name in RELEVANCE_NUMBERS:
            if not re.fullmatch(r"[\d\s%<.-]*", value):
                raise Refused(f"{name} cannot be {value[:60]}.")
            return value
        if name == "bf":
            return FunctionReader(self, value).boosts()
        return self.query(value) if name == "bq" else self.function(value)

    def _weighted_fields(self, parameter: str, text: str) -> str:
        """Names that the core lacks are passed over, as clients list some that never existed."""
        found = {}
        for entry in text.replace(",", " ").split():
            if not (match := WEIGHTED_FIELD.fullmatch(entry)):
                raise Refused(f"{parameter} takes names with an optional ^weight, not {entry[:60]}.")
            if "*" in match[1]:
                names = [each for each in self.names_like(match[1]) if fields.is_in_solr(self.core.names[each][0])]
            elif match[1] in self.core.names or match[1] == CATCH_ALL:
                names = [match[1]]
            else:
                continue
            for name in names:
                found[self.spelled(fields.usable(self.core, name, "rank results"), name)] = entry[match.end(1) :]
        if text.strip() and not found:
            fields.named(self.core, text.split()[0].partition("^")[0])
        return " ".join(name + weight for name, weight in found.items())

    def _parsed(self, given: local_params.Local) -> str:
        options, body = given.options, given.body
        parser = options.get("type", "lucene")
        if parser not in _PARSER_OPTIONS:
            raise Refused(f"The query parser {parser[:60]} is not allowed. These are: {', '.join(_PARSER_OPTIONS)}.")
        given.allow(("type", "tag", "cache", "cost", *_PARSER_OPTIONS[parser]), f"a {parser} query")
        with self.deeper():
            if parser == "lucene":
                return self._lucene(options, body)
            if parser == "join":
                return self._written_join(options, body)
            if parser in ("geofilt", "bbox"):
                return self._around_point(parser, {**self._parameters, **options})
            if "f" in _PARSER_OPTIONS[parser]:
                return self._of_field(parser, options, body)
            if parser in ("edismax", "dismax"):
                return self._nested_edismax(options, body, parser == "edismax")
            if parser == "boost":
                return _nested(parser, {"b": self.function(options.get("b", "1"))}, self.query(body))
            for name in options.keys() & _PARSER_OPTIONS[parser]:
                if not re.fullmatch(r"[\w.:/+*-]+", options[name]):
                    raise Refused(f"The local parameter {name} cannot be {options[name][:60]}.")
            bounds = {name: options[name] for name in _PARSER_OPTIONS[parser] if name in options}
            return _nested(parser, bounds, self.function(body))

    def _around_point(self, parser: str, options: Mapping[str, str]) -> str:
        parent = fields.parent_of(self.core)
        name = options.get("sfield", "")
        if parent and name and fields.named(self.core, name).searched_in == parent.known_as:
            return self._joined(self._in(parent)._around_point(parser, options))
        return _nested(parser, points.circle(self.core, parser, options), "")

    def _nested_edismax(self, options: Mapping[str, str], body: str, with_syntax: bool) -> str:
        given = {name: options[name] for name in RELEVANCE_OPTIONS if name in options}
        given.setdefault("qf", options.get("df") or self._parameters.get("qf") or fields.BARE_SEARCH.name)
        inner = copy(self)
        inner.operator = _operator(options.get("q.op", self.operator))
        words, for_solr = inner.edismax(body, list(given.items()), with_syntax)
        written = {**dict(for_solr), "q.op": inner.operator, "uf": "* _query_"}
        if boosts := [f"({value})" for name, value in for_solr if name == "bq"]:
            written["bq"] = " OR ".join(boosts)
        return _nested("edismax", written, words or EVERYTHING)

    def _lucene(self, options: Mapping[str, str], body: str) -> str:
        inner = copy(self)
        inner._edismax = None
        inner.operator = _operator(options.get("q.op", self.operator))
        inner._default_field = options.get("df", self._default_field)
        written = inner._group(syntax.parse(body), inner._default_field) or EVERYTHING
        if "q.op" in options:
            return _nested("lucene", {"q.op": inner.operator}, written)
        return written

    def _of_field(self, parser: str, options: Mapping[str, str], body: str) -> str:
        if "f" not in options:
            raise Refused(f"The {parser} parser needs f=, the name of a field.")
        if parser == "prefix":
            return self._clause(Clause(Term("word", terms.word(body) + "*")), options["f"])
        values = [body]
        if parser == "terms":
            values = body.split(options.get("separator") or ",")
        clauses = [
            Clause(Term("phrase", terms.word(value), is_exact=parser != "field"), operator="OR") for value in values
        ]
        clauses[0].operator = ""
        return self._clause(Clause(Group(clauses), options["f"]), "")

    def _written_join(self, options: Mapping[str, str], body: str) -> str:
        parent, link = fields.parent_of(self.core), self.core.parent
        if parent and link and options.get("fromIndex") in (parent.name, parent.known_as):
            ends = [
                fields.named(parent, options.get("from", "id")),
                fields.named(self.core, options.get("to", link.field)),
            ]
            # A row repeats its parent's identifier, so a join on that means the same.
            if [end.name for end in ends] == ["id", link.field] or ends[0].name == ends[1].name == link.identifier:
                return self._joined(self._in(parent).query(body))
        refusal = "This join is not allowed: the only one leads from a row to its own parent."
        if link:
            refusal += f" To select rows by their {link.core}, write {link.core}:(...)."
        raise Refused(refusal)

    def _in(self, core: Core) -> "Translator":
        other = copy(self)
        other.core, other._default_field, other._edismax = core, "", None
        return other

    def _joined(self, query: str) -> str:
        """Rows are joined to their own copy of the parent, by id, so a hidden copy never selects a visible row."""
        self._spent.joins += 1
        if self._spent.joins > limits.JOINS:
            raise Refused(f"The request has more than {limits.JOINS} joins. Group the values: field:(a OR b).")
        assert self.core.parent
        write = partial(join, get_solr(), self.core.parent.core, "id", self.core.parent.field, query, self.operator)
        try:
            return write()
        except SolrRejected:
            fields.create_if_missing(self.core)
            return write()

    def _group(self, group: Group, name: str) -> str:
        written = [
            f"{clause.operator} {clause.sign}{self._clause(clause, name)}{clause.boost}".lstrip()
            for clause in _with_neighbours(group.clauses)
        ]
        # In Lucene, brackets that only exclude match nothing.
        if group.clauses and all(clause.sign == "-" for clause in group.clauses):
            written.insert(0, "+" + EVERYTHING)
        return " ".join(written)

    def _clause(self, clause: Clause, inherited: str) -> str:
        self.count_clause()
        name, value = clause.field or inherited, clause.value
        if isinstance(value, Embedded):
            return f"({self.query(value.text)})"
        if name == "_query_" and isinstance(value, Term):
            return f"({self.query(syntax.unescaped(value.text))})"
        if name == "_val_" and isinstance(value, Term):
            return _nested("func", {}, self.function(syntax.unescaped(value.text)))
        if value == Term("word", "*") and name in ("", "*"):
            return EVERYTHING
        if related := self._of_parent_or_element(clause, value, name):
            return related
        if self._edismax and clause.field and name not in self.core.names:
            raise BadSyntax(name)
        if borrowed := self._of_borrowed_field(clause, value, name):
            return borrowed
        if isinstance(value, Group):
            with self.deeper():
                inner = f"({self._group(value, name)})"
            # Like filter(), it adds no score, but a client cannot fill Solr's cache with it.
            return f"({inner}^=0)" if value.is_filter else inner
        own = self._term(name, value, clause.fuzziness)
        if of_parent := self._also_of_parent(name, value, clause.fuzziness):
            return f"({own} OR {of_parent})"
        return own

    def _also_of_parent(self, name: str, value: Term | Range, fuzziness: str) -> str:
        """The join if a search of the field `name` covers some of the parent's fields too. Otherwise nothing."""
        parent = fields.parent_of(self.core)
        field = fields.named(self.core, name or CATCH_ALL)
        if not parent or not field.also_in_parent or (self._edismax and not name and not self._edismax.searches(field)):
            return ""
        above = self._in(parent)
        each = [above._term(other, value, fuzziness) for other in field.also_in_parent]
        return self._joined(self._counted(" OR ".join(each)))

    def _of_parent_or_element(self, clause: Clause, value: Term | Range | Group, name: str) -> str:
        """The query if `name` is the parent core, or an element whose values are tied together. Otherwise nothing."""
        parent = fields.parent_of(self.core)
        if parent and name in (parent.name, parent.known_as) and name not in self.core.names:
            return self._joined(self._in(parent)._clause(replace(clause, field=""), ""))
        if isinstance(value, Group) and _names_other_fields(value):
            if tie := tied_values.tie_named(self.core, name):
                return tied_values.query(tie, value)
            if parent and tied_values.tie_named(parent, name):
                return self._joined(self._in(parent)._clause(clause, name))
        return ""

    def _of_borrowed_field(self, clause: Clause, value: Term | Range | Group, name: str) -> str:
        """The join if `name` is a field that Solr holds only in the parent core. Otherwise nothing."""
        parent = fields.parent_of(self.core)
        field = fields.named(self.core, name or CATCH_ALL)
        if parent and field.searched_in == parent.known_as and not _names_other_fields(value):
            above = fields.named(parent, parent.fields[field.name].names[0].text)
            if fields.is_in_solr(above):
                self.spelled(above, name)
                return self._joined(self._in(parent)._clause(replace(clause, field=""), above.names[0].text))
        return ""

    def _term(self, name: str, value: Term | Range, fuzziness: str) -> str:
        field = fields.usable(self.core, name or CATCH_ALL, "search")
        term = terms.written(field, name or "The text", value, fuzziness)
        written = f"{self.spelled(field, name)}:{term}" if name else term
        if not self._edismax or field.kind not in terms.BY_WORD or isinstance(value, Range):
            return written
        if not name and value.form == "word" and terms.is_plain(value, fuzziness):
            self._edismax.words.append(value.text)
        if not term.startswith("("):
            return written
        # Edismax would open these brackets, and `mm` would count each form as a word.
        anywhere = written if name else self._edismax.in_each_field(value, fuzziness)
        options = {"tie": self._edismax.tie, "q.op": self.operator}
        return self._counted(_nested("maxscore", options, anywhere or NOTHING))


def _as_plain_words(text: str) -> Group:
    clauses = []
    for sign, exact, phrase, word in _PLAIN_WORDS.findall(text):
        if word:
            value = Term("word", terms.word(word), is_exact=word.startswith("="))
        else:
            value = Term("phrase", terms.word(phrase[1:-1]), is_exact=bool(exact))
        clauses.append(Clause(value, sign=sign))
    return Group(clauses)


def _with_neighbours(clauses: list[Clause]) -> list[Clause]:
    """Lets both words of `covid 19` be satisfied by covid19, whether one of them is required or both."""
    result = list(clauses)
    for place, (first, second) in enumerate(pairwise(clauses)):
        if not (isinstance(first.value, Term) and isinstance(second.value, Term)):
            continue
        if first.field != second.field or second.operator == "OR" or "-" in (first.sign, second.sign):
            continue
        if whole := run_together(fold(first.value.text), second.value.text):
            result[place] = replace(first, value=replace(first.value, with_neighbour=whole))
            result[place + 1] = replace(second, value=replace(second.value, with_neighbour=whole))
    return result


def _names_other_fields(value: Term | Range | Group) -> bool:
    return isinstance(value, Group) and any(
        clause.field or isinstance(clause.value, Embedded) or _names_other_fields(clause.value)
        for clause in value.clauses
    )


def _nested(parser: str, options: Mapping[str, str], body: str) -> str:
    return "_query_:" + quoted(local_params.write({"type": parser, **options, "v": body}))


def _operator(text: str) -> str:
    if text.upper() not in ("AND", "OR"):
        raise Refused(f"q.op is AND or OR, not {text[:60]}.")
    return text.upper()
