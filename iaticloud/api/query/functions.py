"""Checks and rewrites Solr's functions, and the sorts that are made of them."""

import re

from iaticloud.api.protocol import limits
from iaticloud.api.query import fields, local_params, terms
from iaticloud.api.query.scope import Scope
from iaticloud.api.query.syntax import LOCAL_PARAMETERS, QUOTED, SINGLE_QUOTED, Scanner, unescaped
from iaticloud.errors import Refused
from solr.fields import Field, Kind

ARITHMETIC = frozenset(
    """abs acos add and asin atan atan2 cbrt ceil cos cosh def deg div e eq exists exp floor gt gte hypot if isnan
    linear literal ln log lt lte map max maxdoc min mod ms mul not numdocs or pi pow product rad recip rint scale sin
    sinh sqrt sub sum tan tanh xor""".split()
)
_OF_ANY_VALUE = frozenset("and def eq exists gt gte if lt lte not or xor".split())
OF_TERMS = frozenset("termfreq docfreq totaltermfreq ttf".split())
_OF_WHOLE_CORE = frozenset("docfreq maxdoc numdocs scale totaltermfreq ttf".split())
_OF_NUMBERS = frozenset("sum avg percentile sumsq variance stddev".split())
AGGREGATES = _OF_NUMBERS | frozenset("min max unique hll countvals missing".split())
# Clients sort by _docid_ when any steady order will do. A cursor cannot follow that one.
_OWN_ORDERS = {"score": "score", "_docid_": "id"}

_CALL = re.compile(r"\s*+(\w++)\(\s*+")
_STRING = re.compile(rf"\s*+({QUOTED}|{SINGLE_QUOTED})", re.DOTALL)
_BARE = re.compile(r"""\s*+([^\s,()"'{}]++)""")
_SUBQUERY = re.compile(rf"\s*+(?:\$([\w.]++)|({LOCAL_PARAMETERS}[^,)]*+))", re.DOTALL)
_COMMA = re.compile(r"\s*+,")
_CLOSING = re.compile(r"\s*+\)")
_DIRECTION = re.compile(r"\s*+(asc|desc)\b", re.IGNORECASE)
_MIN_OR_MAX = re.compile(r"\s*+(min|max)")
_END = re.compile(r"\Z")
_BOOST = re.compile(r"\^\d+(\.\d+)?")
_CONSTANT = re.compile(f"{terms.NUMBER.pattern}|true|false", re.ASCII)
_DATE = re.compile(r"NOW\b|\d{4}-")


class FunctionReader(Scanner):
    def __init__(self, scope: Scope, text: str, purpose: str = "calculate") -> None:
        super().__init__(text.strip())
        self._scope = scope
        self._purpose = purpose

    def function(self) -> str:
        """Reads the whole text as one function, and returns it as Solr gets it."""
        return self._ended(self._value(0))

    def boosts(self) -> str:
        """Functions with blanks between, each with an optional ^weight."""
        found = []
        while self._at < len(self._text):
            found.append(self._value(0))
            if weight := self._take(_BOOST):
                found[-1] += weight[0]
        return " ".join(found)

    def sort(self) -> list[str]:
        """Reads the whole text as a sort, and returns its keys as Solr gets them."""
        keys = []
        while self._at < len(self._text):
            if (bare := self._peek(_BARE)) and bare[1] in _OWN_ORDERS:
                key, self._at = _OWN_ORDERS[bare[1]], bare.end()
            else:
                key = self._value(0, any_column=True)
            keys.append(f"{key} {self._need(_DIRECTION, 'asc or desc')[1].lower()}")
            if len(keys) > limits.SORT_KEYS:
                raise Refused(f"A sort can have at most {limits.SORT_KEYS} keys.")
            if self._at < len(self._text):
                self._need(_COMMA, "a comma")
        return keys

    def aggregate(self) -> str:
        """Reads the whole text as a facet's figure, such as sum(value), and returns it as Solr gets it."""
        name = self._need(_CALL, "a function such as sum(...)")[1]
        if name not in AGGREGATES:
            raise Refused(f"The facet function {name} is not allowed. These are: {', '.join(sorted(AGGREGATES))}.")
        bare = self._peek(_BARE)
        is_of_field = bare and name in _OF_NUMBERS and bare[1] in self._scope.core.names
        if bare and is_of_field and self._field(bare[1]).kind not in (*terms.NUMERIC, Kind.DATE):
            raise Refused(f"{name}() needs a number, and {bare[1]} is not one.")
        arguments = [self._value(1, any_column=True)]
        while self._take(_COMMA):
            arguments.append(self._value(1))
        self._need(_CLOSING, "a )")
        return self._ended(f"{name}({','.join(arguments)})")

    def _need(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        if match := self._take(pattern):
            return match
        raise Refused(f"Expected {what} at character {self._at + 1} of: {self._text[:200]}")

    def _ended(self, result: str) -> str:
        self._need(_END, "nothing more")
        return result

    def _field(self, name: str) -> Field:
        return self._scope.column(name, self._purpose)

    def _word(self, what: str) -> str:
        if string := self._take(_STRING):
            return unescaped(string[1][1:-1])
        return self._need(_BARE, what)[1]

    def _value(self, depth: int, any_column: bool = False) -> str:
        limits.check_nesting(depth)
        self._scope.count_clause()
        if call := self._take(_CALL):
            written = self._call(call[1], depth, any_column)
            self._need(_CLOSING, "a )")
            return written
        if string := self._take(_STRING):
            return terms.phrase(unescaped(string[1][1:-1]))
        if self._text[self._at :].lstrip().startswith("{!"):
            return f"query({self._subquery()})"
        bare = self._need(_BARE, "a field, number or function")[1]
        if bare.startswith("$"):
            with self._scope.deeper():
                return FunctionReader(self._scope, self._scope.look_up(bare[1:])).function()
        if _CONSTANT.fullmatch(bare):
            return bare
        if _DATE.match(bare):
            return terms.moment("The value", bare)
        return self._column(bare, any_column)

    def _column(self, name: str, any_column: bool) -> str:
        field = self._field(name)
        if field.many and not any_column:
            raise Refused(f"{name} is a list, and a function needs one value: write field({name},min) or max.")
        return field.whole

    def _subquery(self) -> str:
        reference, text = self._need(_SUBQUERY, "$name or {!...}").groups()
        if reference:
            text = self._scope.look_up(reference)
        return local_params.write({"type": "lucene", "v": self._scope.query(text)})

    def _call(self, name: str, depth: int, any_column: bool) -> str:
        if name in _OF_WHOLE_CORE and self._scope.core.confinement:
            raise Refused(f"{name}() is not allowed in this core, since it would read other clients' documents.")
        if name == "field":
            field = self._word("a field")
            if not self._take(_COMMA):
                return self._column(field, any_column)
            which = self._need(_MIN_OR_MAX, "min or max")[1]
            column = self._column(field, True)
            return f"field({column},{which})" if self._field(field).many else column
        if name in OF_TERMS:
            return self._of_term(name)
        if name != "query" and name not in ARITHMETIC:
            raise Refused(f"The function {name} is not allowed.")
        arguments = []
        if name == "query":
            arguments.append(self._subquery())
        elif not self._peek(_CLOSING):
            arguments.append(self._value(depth + 1))
        while self._take(_COMMA):
            arguments.append(self._value(depth + 1))
        if name not in _OF_ANY_VALUE:
            self._refuse_text(name, arguments)
        return f"{name}({','.join(arguments)})"

    def _refuse_text(self, name: str, arguments: list[str]) -> None:
        for argument in arguments:
            named = self._scope.core.fields.get(argument.removesuffix("__whole"))
            if named and named.kind in (Kind.CODE, Kind.REFERENCE, Kind.NAME):
                raise Refused(f"{name}() needs numbers, and {self._scope.respelled(argument)} is text.")

    def _of_term(self, function: str) -> str:
        name = self._word("a field")
        self._need(_COMMA, "a comma")
        term = terms.phrase(self._word("a term"))
        field = fields.usable(self._scope.core, name, self._purpose)
        if field.kind in (Kind.TEXT, Kind.NAME, Kind.REFERENCE) or (field.kind is Kind.CODE and field.indexed):
            return f"{function}({field.name},{term})"
        if function != "termfreq":
            raise Refused(f"{function}() cannot be used on {name}.")
        # Without an inverted index, Solr would count every term as absent.
        return f"query({local_params.write({'type': 'lucene', 'v': self._scope.query(f'{name}:{term}^=1')})},0)"
