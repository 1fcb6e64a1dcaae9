"""Weighs the evidence for each candidate, and chooses one or none."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from reference_pipeline.reference import Resolution
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.verdicts import (
    PLACE_COLUMNS,
    PLACE_WEIGHTS,
    Arxiv,
    Bibcode,
    Doi,
    Evidence,
    Isbn,
    Page,
    Pmid,
)

PRIOR = -9.0


class Candidate(NamedTuple):
    record: MatchRecord
    evidence: Evidence
    weight: float


def weigh(evidence: Evidence) -> float:
    """Returns the log-odds that the record is the cited work."""
    page = evidence.get("page")
    is_pinned = (
        page is Page.SAME
        or evidence.get("doi") is Doi.SAME
        or evidence.get("arxiv") is Arxiv.SAME
        or evidence.get("bibcode") is Bibcode.SAME
        or evidence.get("pmid") is Pmid.SAME
        or evidence.get("isbn") is Isbn.SAME
    )
    fields = sum([verdict.pinned_weight if is_pinned else verdict.loose_weight for verdict in evidence.values()])
    return PRIOR + fields + PLACE_WEIGHTS[page][PLACE_COLUMNS.index(evidence.get("volume"))]


def choose(candidates: Iterable[Candidate], threshold: float) -> Resolution:
    """Returns the best candidate, or none, with the reason, if its confidence is below the threshold.

    The confidence is its share of the odds of all the candidates and of "not in the catalogue".
    """
    ranked = _ranked(candidates)
    if not ranked:
        return Resolution(None, 0.0, {"reason": "no record is like it"})
    best = ranked[0]
    odds = [math.exp(each.weight) for each in ranked]
    confidence = round(odds[0] / (1 + sum(odds)), 4)
    if confidence >= threshold and confidence > 0.5:
        return Resolution(best.record.bibcode, confidence, best.evidence)
    evidence = {"reason": "too little agrees", "nearest": best.record.bibcode, "confidence": confidence}
    if odds[0] / (1 + odds[0]) >= threshold and len(ranked) > 1:
        evidence |= {"reason": "two records fit", "rival": ranked[1].record.bibcode}
    return Resolution(None, 0.0, evidence | best.evidence)


def ranking(candidates: Iterable[Candidate]) -> list[Resolution]:
    """Returns every candidate with its confidence and evidence, best first."""
    ranked = _ranked(candidates)
    all_odds = 1 + sum(math.exp(each.weight) for each in ranked)
    return [
        Resolution(each.record.bibcode, round(math.exp(each.weight) / all_odds, 4), each.evidence) for each in ranked
    ]


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return _without_superseded(sorted(candidates, key=lambda each: (-each.weight, each.record.bibcode)))


def _without_superseded(ranked: list[Candidate]) -> list[Candidate]:
    """A preprint gives way to its published version, where the catalogue holds both."""
    fitting = [each for each in ranked if each.weight > 0]
    if len(fitting) < 2:
        return ranked
    return [each for each in ranked if not any(_supersedes(other, each.record) for other in fitting)]


def _supersedes(published: Candidate, record: MatchRecord) -> bool:
    ours = published.record
    if record.bibcode in ours.alternates and ours.bibcode not in record.alternates:
        return True
    if record.doctype != "eprint" or ours.doctype == "eprint":
        return False
    if ours.arxiv:
        return ours.arxiv == record.arxiv
    cited = published.evidence.get("page") is Page.SAME or published.evidence.get("doi") is Doi.SAME
    return ours.surnames[:1] == record.surnames[:1] and (cited or ours.title == record.title)
