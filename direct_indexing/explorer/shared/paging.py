"""One page of a list. Each list on a page has its own parameter, so they turn independently."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

PAGE_SIZE = 20


@dataclass(frozen=True)
class Page:
    anchor: str
    items: Sequence[Any]
    count: int
    first: int
    last: int
    previous: str
    next: str
    numbers: list[tuple[int | None, str]]  # None for a gap; no address for this page

    def __bool__(self) -> bool:
        return self.count > 0


@dataclass(frozen=True)
class Pager:
    parameters: QueryDict
    size: int = PAGE_SIZE

    def page(self, anchor: str, count: int, fetch: Callable[[int, int], Sequence[Any]], parameter: str = "") -> Page:
        """The page that the address asks for, or the last. `fetch` gives the items from a start and a size."""
        parameter = parameter or anchor
        paginator = Paginator(range(count), self.size)
        page = paginator.get_page(self.parameters.get(parameter))

        def url(number: int) -> str:
            if number == page.number or not 1 <= number <= paginator.num_pages:
                return ""
            changed = self.parameters.copy()
            changed[parameter] = str(number)
            return f"?{changed.urlencode()}#{anchor}"

        near = paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
        return Page(
            anchor,
            fetch(page.start_index() - 1, len(page)) if count else [],
            count,
            page.start_index(),
            page.end_index(),
            url(page.number - 1),
            url(page.number + 1),
            [(each, url(each)) if isinstance(each, int) else (None, "") for each in near],
        )

    def of(self, anchor: str, items: Sequence[Any], prepare: Callable[[Any], Sequence[Any]] = list) -> Page:
        """A page of a list that is at hand. `prepare` gets only the items that are shown."""
        return self.page(anchor, len(items), lambda start, size: prepare(items[start : start + size]))
