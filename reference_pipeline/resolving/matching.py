"""The built-in resolver: two searches for a whole batch, the second only for what the first leaves in doubt."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from reference_pipeline.reference import Reference, Resolution
from reference_pipeline.resolving import comparing, journals, match_record, scoring
from reference_pipeline.resolving.citation import Citation, readings
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.verdicts import FirstAuthor

LONGEST_REFERENCE = 100_000
# A link this sure is not looked at again.
BEYOND_DOUBT = 0.995
# A key that more records share tells too little to be worth fetching them.
CROWD = 40
# From this many records by one surname in one year, the name counts as common.
NAMESAKES = 15
_TOO_LONG = Resolution(None, 0.0, {"reason": f"longer than {LONGEST_REFERENCE:,} characters"})


class Index(Protocol):
    def counts(self, keys: Collection[str]) -> Mapping[str, int]:
        """How many records have each key."""

    def records(self, keys: Collection[str]) -> Mapping[str, list[MatchRecord]]:
        """The records that have each key."""

    def stems(self, names: Collection[str]) -> journals.Stems:
        """The journals that go by each name."""


def match(references: Sequence[Reference], index: Index, threshold: float) -> list[Resolution]:
    """Returns a resolution for each reference, in order, trying its readings until one is linked or ambiguous."""
    resolutions = dict.fromkeys(references, _TOO_LONG)
    untried = {each: readings(each) for each in resolutions if _is_within_limit(each)}
    pending = {reference: next(each) for reference, each in untried.items()}
    while pending:
        found = _match(list(pending.values()), index, threshold)
        tried, pending = pending, {}
        for reference, resolution in zip(tried, found, strict=True):
            if resolution.bibcode or _is_nearer(resolution, resolutions[reference]):
                resolutions[reference] = resolution
            is_settled = resolution.bibcode or "rival" in resolution.evidence
            if not is_settled and (citation := next(untried[reference], None)):
                pending[reference] = citation
    return [resolutions[reference] for reference in references]


def nearest(reference: Reference, index: Index, limit: int) -> list[Resolution]:
    """Returns the records most like the reference, best first, each with its confidence and evidence."""
    citations = list(readings(reference)) if _is_within_limit(reference) else []
    found = [each for _, candidates in _search(citations, index, 1, math.inf) for each in candidates]
    # Where several readings find a record, the one that fits it best stands.
    best = {each.record.bibcode: each for each in sorted(found, key=lambda each: each.weight)}
    return scoring.ranking(best.values())[:limit]


def search_keys(reference: Reference) -> set[str]:
    """Returns the keys that the reference is looked up by. Only a record that has one of them can be its link."""
    keys: set[str] = set()
    for citation in readings(reference) if _is_within_limit(reference) else []:
        keys |= match_record.exact_keys(citation) | match_record.loose_keys(citation)
    return keys


def _is_nearer(resolution: Resolution, earlier: Resolution) -> bool:
    """Of the readings that link nothing, the one that comes nearest to a record gives the evidence."""
    return earlier is _TOO_LONG or resolution.evidence.get("confidence", 0) > earlier.evidence.get("confidence", 0)


def _is_within_limit(reference: Reference) -> bool:
    return sum(map(len, vars(reference).values())) <= LONGEST_REFERENCE


def _match(citations: list[Citation], index: Index, threshold: float) -> list[Resolution]:
    return [resolution for resolution, _ in _search(citations, index, threshold, BEYOND_DOUBT)]


def _search(
    citations: list[Citation], index: Index, threshold: float, enough: float
) -> list[tuple[Resolution, Collection[scoring.Candidate]]]:
    """Each citation's resolution and candidates. The search is widened for those that score less than `enough`."""
    stems = dict(index.stems({name for citation in citations for name in journals.name_keys(citation)}))
    candidates: list[dict[str, scoring.Candidate]] = [{} for _ in citations]

    def consider(keys: dict[int, set[str]], common: Collection[int] = ()) -> None:
        found = index.records({key for each in keys.values() for key in each})
        # A record without a bibstem belongs to whichever journals go by its publication's name.
        unnamed = {journals.name_key(record.pub) for each in found.values() for record in each if not record.stem}
        stems.update(index.stems(unnamed - stems.keys()))
        for at, each in keys.items():
            for record in (record for key in each for record in found.get(key, ())):
                if record.bibcode not in candidates[at]:
                    verdicts = comparing.compare(citations[at], record, stems)
                    if at in common and verdicts.get("first author") is FirstAuthor.SAME:
                        verdicts["first author"] = FirstAuthor.SAME_BUT_COMMON
                    candidates[at][record.bibcode] = scoring.Candidate(record, verdicts, scoring.weigh(verdicts))

    consider(dict(enumerate(map(match_record.exact_keys, citations))))
    resolutions = [scoring.choose(each.values(), threshold) for each in candidates]
    loose = {at: match_record.loose_keys(citations[at]) for at, each in enumerate(resolutions) if each.score < enough}
    namesakes = {at: match_record.namesake_key(citations[at].lead, citations[at].year) for at in loose}
    counts = index.counts({key for each in loose.values() for key in each}.union(namesakes.values()))
    consider(
        {at: {key for key in each if 0 < counts.get(key, 0) <= CROWD} for at, each in loose.items()},
        {at for at, key in namesakes.items() if counts.get(key, 0) >= NAMESAKES},
    )
    for at in loose:
        resolutions[at] = scoring.choose(candidates[at].values(), threshold)
    return [(resolution, each.values()) for resolution, each in zip(resolutions, candidates, strict=True)]
