"""Invented records that crowd a real catalogue as a complete one would.

Each takes its journal, volume and year from a real record, and its page, authors and title words from others. One in
ten is a sister paper: the same authors as a real record, a few years apart at most, and half of its title.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reference_pipeline.reference import RecordValues

SISTERS = 0.1


class Padding:
    def __init__(self, real: Sequence[RecordValues]) -> None:
        self.real = real
        self.titles = [entry.title.split() for entry in real]
        self.names = [name for entry in real for name in entry.authors.split("\n")[:3]]
        self.taken = {(entry.bibstem, entry.volume, entry.page) for entry in real}
        self.by_year = defaultdict(list)
        for entry in real:
            self.by_year[entry.year].append(entry)

    def entries(self, serials: range) -> Iterator[RecordValues]:
        chance = random.Random(serials.start)
        for serial in serials:
            model, opening, ending = chance.choice(self.real), chance.choice(self.titles), chance.choice(self.titles)
            if chance.random() < SISTERS:
                authors, opening = model.authors, model.title.split()
                model = chance.choice(self.by_year.get((model.year or 0) + chance.randint(-3, 3), [model]))
            else:
                authors = "\n".join(chance.choices(self.names, k=chance.choice((1, 2, 2, 3, 3, 4, 6, 10))))
            page = self._free_page(model, chance)
            yield model._replace(
                bibcode=f"padding{serial}",
                authors=authors,
                title=" ".join(opening[: len(opening) // 2] + ending[len(ending) // 2 :]),
                page=page,
                last_page="",
                doi=model.doi and f"10.5555/padding.{serial}",
                arxiv=model.arxiv and f"padding/{model.year or 0:04}{serial}".replace("/20", "/").replace("/19", "/"),
                alternates="",
            )

    def _free_page(self, model: RecordValues, chance: random.Random) -> str:
        letter, digits = ("", model.page) if model.page[:1].isdigit() else (model.page[:1], model.page[1:])
        while digits.isdigit():
            page = f"{letter}{chance.randint(1, 2 * int(digits) + 200)}"
            if (model.bibstem, model.volume, page) not in self.taken:
                return page
        return ""
