"""Generates facets, statistics and groups that are meant to need much of Solr's memory."""

import json
from random import Random
from typing import Any

from iaticloud.api.query.fields import is_in_solr
from solr.fields import Core, Kind

Pairs = list[tuple[str, str]]

# These have the most distinct values, so half of the choices fall on them.
_VARIED = ("id", "activity_id", "iati_identifier", "transaction_ref", "transaction_value", "value")
_LIMITS = (1, 10, 1000, 400_000, -1, -1)


class Aggregates:
    """Requests for one core. The same seed gives the same requests."""

    def __init__(self, core: Core, seed: int) -> None:
        self._random = Random(seed)
        usable = [field for field in core.fields.values() if field.names and is_in_solr(field)]
        columns = [field for field in usable if field.kind is not Kind.TEXT]
        self._varied = [name for name in _VARIED if name in core.names and is_in_solr(core.names[name][0])]
        self._columns = [field.names[0].text for field in columns]
        self._single = [field.names[0].text for field in columns if not field.many]
        self._numbers = [field.names[0].text for field in columns if field.kind is Kind.NUMBER]

    def request(self) -> Pairs:
        """Returns the parameters of one request."""
        kind = self._random.choice((self._json, self._json, self._json, self._pivot, self._fields, self._groups))
        narrowing = self._random.choice(("*:*", "*:*", "id:[0 TO 4]", "id:0*"))
        return [*kind(), ("q", narrowing), ("rows", "0")]

    def _column(self) -> str:
        return self._random.choice(self._random.choice((self._varied, self._columns)))

    def _json(self) -> Pairs:
        return [("json.facet", json.dumps({"top": self._facet(self._random.choice((0, 0, 1, 2)))}))]

    def _facet(self, depth: int) -> dict[str, Any]:
        random = self._random
        figures = {f"figure{number}": self._figure() for number in range(random.choice((0, 1, 1, 3, 60)))}
        facet = random.choice((self._terms, self._terms, self._terms, self._range))(figures)
        if random.random() < 0.15:
            facet["domain"] = random.choice(({"query": "*:*"}, {"excludeTags": "none"}))
        inner = {"inner": self._facet(depth - 1)} if depth else {}
        return facet | {"facet": figures | inner}

    def _figure(self) -> str:
        function = self._random.choice(("unique", "hll", "countvals", "sum", "variance", "percentile"))
        if function in ("unique", "hll", "countvals"):
            return f"{function}({self._column()})"
        arguments = [self._random.choice(self._numbers)]
        if function == "percentile":
            arguments += ["50"] * self._random.choice((1, 50))
        return f"{function}({','.join(arguments)})"

    def _terms(self, figures: dict[str, str]) -> dict[str, Any]:
        random = self._random
        facet = {"type": "terms", "field": self._column(), "limit": random.choice(_LIMITS)}
        return facet | {"sort": f"{random.choice(['count', *figures][:2])} desc", "mincount": random.choice((0, 1, 1))}

    def _range(self, figures: dict[str, str]) -> dict[str, Any]:
        facet = {"type": "range", "field": self._random.choice(self._numbers)}
        count = self._random.choice((5, 300, 12_000))
        if self._random.random() < 0.5:
            return facet | {"start": 0, "end": count * 100, "gap": 100}
        return facet | {"ranges": [{"from": -number} for number in range(count)]}

    def _pivot(self) -> Pairs:
        random = self._random
        levels = ",".join(self._column() for _ in range(random.choice((1, 2, 3))))
        pairs = [("facet.pivot", f"{{!stats=a,b query=a}}{levels}"), ("facet.limit", str(random.choice(_LIMITS)))]
        for number in range(random.choice((0, 1, 100))):
            option = random.choice(("sum=true", "cardinality=true", "percentiles='5,50'", "countDistinct=true"))
            pairs.append(("stats.field", f"{{!tag=a key=s{number} {option}}}{random.choice(self._numbers)}"))
        return pairs

    def _fields(self) -> Pairs:
        count = self._random.choice((1, 3, 40))
        pairs = [("facet.field", f"{{!key=f{number}}}{self._column()}") for number in range(count)]
        pairs.append(("stats.field", f"{{!countDistinct=true}}{self._column()}"))
        return [*pairs, ("facet.limit", str(self._random.choice(_LIMITS)))]

    def _groups(self) -> Pairs:
        random = self._random
        pairs = [("group", "true"), ("group.field", random.choice(("id", *random.sample(self._single, 1))))]
        for number in range(random.choice((0, 60))):
            pairs.append(("group.func", f"add(field({random.choice(self._numbers)},max),{number})"))
        pairs += [(f"group.{option}", "true") for option in ("ngroups", "truncate", "facet") if random.random() < 0.5]
        if keys := random.sample(self._single, random.choice((0, 1, 8))):
            pairs.append((random.choice(("sort", "group.sort")), ",".join(f"{key} asc" for key in keys)))
        return [*pairs, ("facet.field", self._column()), ("rows", random.choice(("10", "20000"))), ("fl", "id")]
