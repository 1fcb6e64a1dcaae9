"""Weighs the evidence for each candidate, and chooses one or none."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from reference_pipeline.reference import Resolution
from reference_pipeline.resolving.comparing import Evidence
from reference_pipeline.resolving.match_record import MatchRecord

PRIOR = -9.0
# Log-odds, as (where an identifier or the page agrees, elsewhere). A slip in one field means little once the page
# pins the record down; without that, the same difference is the mark of another edition or a sister paper.
WEIGHTS: dict[str, dict[str, tuple[float, float]]] = {
    "doi": {"same": (17, 17), "different": (-4, -9)},
    "arxiv": {"same": (17, 17), "different": (-4, -12), "not in the record": (0, -2)},
    "bibcode": {"same": (20, 20), "different": (-2, -4)},
    "first author": {
        "same": (4, 4),
        "same but common": (3, 2.5),
        "similar": (3.5, 2.5),
        "collaboration": (3, 2),
        "a co-author": (0, -2),
        "unclear": (-1, -2),
        "another group": (-2, -4),
        "different": (-4, -6),
    },
    "initial": {"different": (-1.5, -3)},
    "co-authors": {
        "same": (2.5, 2.5),
        "same second": (1.5, 1.5),
        "most": (1.5, -1),
        "not in the record": (-0.5, -2),
        "different": (-2, -4),
    },
    "author count": {"same": (0.5, 1), "different": (-0.5, -2.5)},
    "year": {"same": (2, 2), "the preprint's": (2, 2), "near": (-0.5, -3), "different": (-2.5, -11)},
    "journal": {"same": (2, 2), "similar": (1.5, 2), "unlike": (-1, -6), "another": (-2.5, -8), "elsewhere": (0, -1)},
    "title": {
        "same": (9, 9),
        "close": (7, 7),
        "same but short": (5, 6),
        "same start": (5, 6),
        "one word changed": (5, 2),
        "shortened": (3, 4),
        "part": (2, 0),
        "different": (-2, -6),
        "another part": (-3, -8),
        "with a notice": (0, -12),
        "of a notice about it": (-30, -30),
    },
    "type": {
        "thesis": (5, 5),
        "preprint": (0, 2.2),
        "no such preprint": (0, -1),
        "a thesis": (0, -3),
        "not a thesis": (-2, -10),
        "not a data table": (-12, -12),
        "a data table": (-12, -12),
        "not a data set": (0, -12),
        "not a talk": (0, -8),
        "not unpublished": (0, -3),
    },
    "identifier": {"of another work": (-8, -8)},
}
# Volume and page are weighed together: by the verdict on the page, then by that on the volume.
PLACE: dict[str, dict[str, float]] = {
    "same": {"same": 8.5, "": 4, "not in the record": 3, "typo": 3.5, "different": 1},
    "another letter": {"same": 5, "": 1, "not in the record": 0, "typo": -1, "different": -4},
    "inside": {"same": 4, "": 0, "not in the record": -2, "typo": -6, "different": -8},
    "typo": {"same": 2.5, "": -3, "not in the record": -5, "typo": -8, "different": -10},
    "different": {"same": -4.5, "": -5, "not in the record": -7, "typo": -11, "different": -12},
    "not in the record": {"same": 1.5, "": -2, "not in the record": -4, "typo": -6, "different": -8},
    "not cited": {"": -0.1, "not in the record": -2, "typo": -4, "different": -5},
    "": {"same": 2.5, "": 0, "not in the record": -3, "typo": -3, "different": -4},
}


class Candidate(NamedTuple):
    record: MatchRecord
    evidence: Evidence
    weight: float


def weigh(evidence: Evidence) -> float:
    page = evidence.get("page", "")
    loose = page != "same" and "same" not in (evidence.get("doi"), evidence.get("arxiv"), evidence.get("bibcode"))
    fields = sum(WEIGHTS[field][verdict][loose] for field, verdict in evidence.items() if field in WEIGHTS)
    return PRIOR + fields + PLACE[page][evidence.get("volume", "")]


def choose(candidates: Iterable[Candidate], threshold: float) -> Resolution:
    """The confidence is the best candidate's share of the odds of all of them and of "not in the catalogue"."""
    ranked = _without_superseded(sorted(candidates, key=lambda each: (-each.weight, each.record.bibcode)))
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
    cited = "same" in (published.evidence.get("page"), published.evidence.get("doi"))
    return ours.surnames[:1] == record.surnames[:1] and (cited or ours.title == record.title)
