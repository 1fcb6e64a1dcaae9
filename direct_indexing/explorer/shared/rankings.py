"""A breakdown as a short chart of its largest parts, and as a page of its own that lists them all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from direct_indexing.explorer.shared import charts, display_names, notes
from direct_indexing.explorer.shared.addresses import in_currency, organisation_url
from direct_indexing.explorer.shared.charts import Bar
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.state import State
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.engine.summary import Breakdown
from iaticloud.errors import Refused
from solr.fields import Document

ROWS_ON_A_PAGE = 50


@dataclass(frozen=True)
class Ranking:
    name: str  # what `by` calls it in an address
    title: str
    dimension: str
    values: Breakdown
    currency: str
    link: charts.Link = lambda _: ""  # to the same total, filtered by a code
    note: str = ""

    @property
    def label(self) -> str:
        """What one of its parts is."""
        return DIMENSIONS[self.dimension].label

    @cached_property
    def count(self) -> int:
        """How many parts it has, without the unspecified."""
        return sum(code != UNSPECIFIED for code in self.values)

    @cached_property
    def bars(self) -> list[Bar]:
        """The largest, then the others together and the unspecified."""
        return self._with_pages(charts.ranking(self.values, display_names.namer(self.dimension), self.link))

    def in_full(self, pager: Pager) -> Document:
        """What the template needs for one page of all its parts. Every page has the same axis."""
        codes = charts.largest_first(self.values)

        def bars(shown: list[str]) -> list[Bar]:
            names = display_names.told_apart(shown, display_names.namer(self.dimension))
            unscaled = [Bar(name, self.values[code], self.link(code), code) for code, name in names.items()]
            return self._with_pages(charts.scaled(unscaled, among=[self.values[codes[0]], self.values[codes[-1]]]))

        page = replace(pager, size=ROWS_ON_A_PAGE).of("page", codes, bars)
        return {"ranking": self, "page": page, "unspecified": self.values.get(UNSPECIFIED)}

    def _with_pages(self, bars: list[Bar]) -> list[Bar]:
        if not DIMENSIONS[self.dimension].is_organisation:
            return bars
        return [replace(bar, page=in_currency(organisation_url(bar.code), self.currency)) for bar in bars]


def filtering(state: State, name: str) -> charts.Link:
    """Links from a code to the same total, with that code as its filter `name`."""

    def link(code: str) -> str:
        # As a filter, three digits are a whole group: more than the bar of the money that has no finer sector.
        if name == "sector" and len(code) == 3:
            return ""
        return state.url(**{name: code})

    return link


def full_page(request: HttpRequest, rankings: Iterable[Ranking], context: Document) -> HttpResponse:
    """The page of the ranking that `by` names. `context` has the `state`, the `subject` and the address `back`."""
    by_name = {ranking.name: ranking for ranking in rankings}
    asked = request.GET.get("by", "")
    if asked not in by_name:
        raise Refused(f"There is no ranking by {asked[:60]} here. Choose from {', '.join(by_name) or 'another page'}.")
    shown = by_name[asked].in_full(Pager(request.GET)) | {"incomplete_note": notes.incomplete()}
    return render(request, "explorer/shared/ranking.html", context | shown)
