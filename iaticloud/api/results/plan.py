"""What to ask Solr for one request, and how to put the reply back into the client's terms."""

import re
import time
from collections.abc import Callable

from django.conf import settings

from iaticloud.api.protocol.parameters import LARGEST_INTEGER, Pairs, Parameters, one_of
from iaticloud.api.query.translation import EVERYTHING, NO_DUPLICATES, RELEVANCE_OPTIONS, Translator
from iaticloud.api.results.presentation import view_of
from iaticloud.errors import Refused
from solr.fields import CATCH_ALL, Core, Document


class Plan:
    """Facets, groups, highlighting and debugging each add their part to this."""

    def __init__(self, core: Core, parameters: Parameters) -> None:
        self.core = core
        self.parameters = parameters
        self.translator = Translator(core, parameters.first)
        listed = ",".join(parameters.all("fl"))
        self.view = view_of(core.shown_as, listed) if core.shown_as else view_of(core, listed, self.translator)
        self.rows = LARGEST_INTEGER if parameters.get("rows") == "all" else parameters.count("rows", 10)
        self.start = parameters.count("start", 0)
        self.cursor = parameters.get("cursorMark").strip().replace(" ", "+")
        if self.cursor and self.start:
            raise Refused("cursorMark takes the place of start, so start must be 0.")
        self.seconds = settings.API_QUERY_SECONDS
        if parameters.get("timeAllowed").strip() not in ("", "-1", "0"):
            self.seconds = min(self.seconds, parameters.count("timeAllowed", 1) / 1000)
        self.hiding = self._hiding()
        self.matching = [*self._query(), *self._filters(), *self._clock()]  # which documents
        self.sort = self._sort()
        self.summaries: Pairs = []  # asked for once, however many pages there are
        self.summary_bytes: float = 0  # of Solr's heap, at most
        self.in_one_piece = ""  # what keeps the reply from being streamed
        self.restorers: list[Callable[[Document], None]] = []

    @property
    def sort_keys(self) -> int:
        """The number of keys in the order."""
        return len(re.findall(r" (?:asc|desc)\b", self.sort))

    def _query(self) -> Pairs:
        parameters, translator = self.parameters, self.translator
        parser = one_of(("lucene", "edismax", "dismax"))("defType", parameters.get("defType", "lucene"))
        text = parameters.get("q")
        sent = [("q.op", translator.operator)]
        if parser == "lucene":
            return [*sent, ("q", translator.filter(text))]
        if text.lstrip().startswith("{!"):
            raise Refused(f"With defType={parser}, q holds plain words, and no local parameters: {text[:60]}")
        if parameters.is_on("lowercaseOperators"):
            text = re.sub(r"(?<=\s)(and|or)(?=\s)", lambda operator: operator[0].upper(), text)
        sent += [("defType", "edismax"), ("uf", "* _query_"), ("q.alt", translator.query(parameters.get("q.alt")))]
        given = [(name, value) for name in RELEVANCE_OPTIONS for value in parameters.all(name)]
        if parser == "dismax" and not parameters.get("mm") and not parameters.get("q.op"):
            given.append(("mm", "100%"))
        if not parameters.get("qf"):
            given.append(("qf", parameters.get("df", CATCH_ALL)))
        words, options = translator.edismax(text, given, with_syntax=parser == "edismax")
        if words:
            sent.append(("q", words))
        return sent + options

    def _hiding(self) -> list[str]:
        """Filters against the documents that the core returns only on request, or never to this client."""
        filters = [f"-{flag}:true" for flag in self.core.hidden_flags if not self.parameters.is_on(flag)]
        duplicates = one_of(("all", "hidden"))("duplicates", self.parameters.get("duplicates", "hidden"))
        if self.core.hides_duplicates and duplicates == "hidden":
            filters.append(NO_DUPLICATES)
        if self.core.confinement:
            filters.append(self.core.confinement)
        return filters

    def _filters(self) -> Pairs:
        filters = [self.translator.filter(text) for text in self.parameters.all("fq")]
        # Those that hide have no tag, so no facet can exclude them.
        return [("fq", text) for text in filters + self.hiding]

    def _clock(self) -> Pairs:
        """NOW is fixed, so that it means the same on every page."""
        return [("NOW", str(int(time.time() * 1000))), *(("TZ", zone) for zone in self.parameters.all("TZ")[:1])]

    def _sort(self) -> str:
        keys = self.translator.sort(self.parameters.get("sort"))
        if not keys and (("q", EVERYTHING) not in self.matching or ("defType", "edismax") in self.matching):
            keys = ["score desc"]
        return ",".join(without_ties(keys))


def without_ties(keys: list[str]) -> list[str]:
    """Ends a sort with the id, so that pages neither overlap nor skip, on any replica and after any rebuild."""
    return keys if {"id asc", "id desc"} & set(keys) else [*keys, "id asc"]
