"""The facets of a reply in Solr's form, as one flat table.

A row has the facet's name, a value and its count. A nested facet gives a row for each innermost bucket, with the outer
values first: `country,sector | KE | 140 | 12`. The sums and other figures of JSON facets have columns of their own.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

Reply = dict[str, Any]

# Beside its buckets, a range or a JSON facet may count what falls outside them.
_OUTSIDE = ("before", "after", "between", "missing")


class _Bucket(NamedTuple):
    facet: str
    values: tuple[Any, ...]
    figures: dict[str, Any]  # the count first


def facet_table(reply: Reply) -> tuple[list[str], list[list[Any]]]:
    """The headings and rows. The reply's lists must be flat, as `json.nl=flat` makes them."""
    buckets = [*_plain_buckets(reply.get("facet_counts", {})), *_json_buckets(reply.get("facets", {}), (), ())]
    depth = max([1, *(len(bucket.values) for bucket in buckets)])
    figures = list(dict.fromkeys(["count", *(name for bucket in buckets for name in bucket.figures)]))
    headings = ["facet", "value", *(f"value_{level}" for level in range(2, depth + 1))]
    for figure in figures:
        headings.append(_unused(figure, headings))
    rows = [
        [bucket.facet, *bucket.values, *[None] * (depth - len(bucket.values)), *map(bucket.figures.get, figures)]
        for bucket in buckets
    ]
    return headings, rows


def _unused(heading: str, taken: list[str]) -> str:
    """Clients often call a sum `value`, and a reader that goes by headings would lose one of two such columns."""
    while heading in taken:
        heading = f"figure_{heading}"
    return heading


def _plain_buckets(counts: Reply) -> Iterator[_Bucket]:
    for name, flat in counts.get("facet_fields", {}).items():
        yield from _paired(name, flat)
    for query, count in counts.get("facet_queries", {}).items():
        yield _Bucket("query", (query,), {"count": count})
    for name, ranges in counts.get("facet_ranges", {}).items():
        yield from _paired(name, ranges["counts"])
        yield from (_Bucket(name, (side,), {"count": ranges[side]}) for side in _OUTSIDE if side in ranges)
    for name, intervals in counts.get("facet_intervals", {}).items():
        yield from (_Bucket(name, (interval,), {"count": count}) for interval, count in intervals.items())
    for name, items in counts.get("facet_pivot", {}).items():
        yield from _pivot_buckets(name, items, ())


def _paired(name: str, flat: list[Any]) -> Iterator[_Bucket]:
    for value, count in zip(flat[::2], flat[1::2], strict=True):
        yield _Bucket(name, (value,), {"count": count})


def _pivot_buckets(name: str, items: list[Reply], outer: tuple[Any, ...]) -> Iterator[_Bucket]:
    for item in items:
        values = (*outer, item["value"])
        if item.get("pivot"):
            yield from _pivot_buckets(name, item["pivot"], values)
        else:
            yield _Bucket(name, values, {"count": item["count"]})


def _json_buckets(bucket: Reply, names: tuple[str, ...], values: tuple[Any, ...]) -> Iterator[_Bucket]:
    """The innermost buckets, and any outer one that has figures of its own."""
    figures = {name: figure for name, figure in bucket.items() if name != "val" and not isinstance(figure, dict)}
    inner = [
        found
        for name, facet in bucket.items()
        if isinstance(facet, dict)
        for value, each in _buckets_of(facet)
        for found in _json_buckets(each, (*names, name), (*values, value))
    ]
    if figures.keys() - {"count"} or (names and not inner):
        yield _Bucket(",".join(names) or "all", values, figures)
    yield from inner


def _buckets_of(facet: Reply) -> list[tuple[Any, Reply]]:
    if "buckets" not in facet:
        # A query facet is its own only bucket.
        return [(None, facet)]
    outside = [(side, facet[side]) for side in _OUTSIDE if side in facet]
    return [*((bucket["val"], bucket) for bucket in facet["buckets"]), *outside]
