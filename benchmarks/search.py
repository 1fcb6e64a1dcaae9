"""Whether a search finds a noun in either number, and nothing but that noun, on the corpus."""

import csv
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import urllib3

from benchmarks import Figure, _corpus, _scan
from benchmarks._sites import empty_site
from iaticloud.words import forms

DATA = Path(__file__).parent / "data"
# A word that fewer activities use is as often a slip as a word.
LEAST_ACTIVITIES = 3
SAMPLE = 500


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    files = _corpus.unpack(scratch / "corpus", _corpus.listing())
    scanned = _scan.activities_by_word(files)
    with empty_site(solr_url, scratch, API_REQUESTS_PER_MINUTE="0", API_QUERY_SECONDS="600") as site:
        site.run("index", files, check=False)  # two of the files are refused
        with site.web("--timeout=600") as url:
            yield from recall(url, scanned)
    yield from wrong_merges(scanned)


def recall(url: str, scanned: Mapping[str, set[str]]) -> Iterator[Figure]:
    """Each number of each noun is searched for, and should find the activities that have either."""
    identifiers = {each["id"]: each["iati_identifier"].lower() for each in _search(url, "*:*", "id,iati_identifier")}
    counts = []
    for noun in _table("nouns.tsv"):
        expected = scanned.get(noun["singular"], set()) | scanned.get(noun["plural"], set())
        if not expected:
            continue
        for typed in noun.values():
            found = {identifiers[each["id"]] for each in _search(url, typed, "id")}
            counts.append((len(expected & found), len(expected)))
    found_in_all, expected_in_all = map(sum, zip(*counts, strict=True))
    yield Figure("searches, for one number of a noun each", len(counts), "")
    yield Figure("recall of either number", 100 * found_in_all / expected_in_all, "%", "99 or more")
    yield Figure("recall of the worst search", 100 * min(found / expected for found, expected in counts), "%")


def wrong_merges(scanned: Mapping[str, set[str]]) -> Iterator[Figure]:
    """A merge is two words of the corpus that find each other. One that has no label yet counts as wrong."""
    labels = {(row["word"], row["other"]): row["label"] for row in _table("merges.tsv")}
    every = merges(scanned)
    sample = [labels.get(pair, "unread") for pair in every[:SAMPLE]]
    wrong = len(sample) - sample.count("right")
    yield Figure("merges in the corpus", len(every), "")
    yield Figure(f"wrong merges in a model-labelled sample of {len(sample)}", 100 * wrong / len(sample), "%", "under 1")
    yield Figure("merges of the sample that have no label", sample.count("unread"), "", "0")


def merges(scanned: Mapping[str, set[str]]) -> list[tuple[str, str]]:
    """In an order that is random, and that a change of the rules hardly disturbs."""
    vocabulary = {word for word, activities in scanned.items() if len(activities) >= LEAST_ACTIVITIES}
    pairs = {
        (min(word, other), max(word, other)) for word in vocabulary for other in forms(word)[1:] if other in vocabulary
    }
    return sorted(pairs, key=lambda pair: hashlib.sha256(" ".join(pair).encode()).digest())


def _search(url: str, query: str, fields: str) -> list[dict[str, Any]]:
    asked = {"q": query, "fl": fields, "rows": "all", "sort": "id asc", "duplicates": "all"}
    reply = urllib3.request("GET", f"{url}/api/v2/activity", fields=asked, timeout=600)
    return reply.json()["response"]["docs"]


def _table(name: str) -> list[dict[str, str]]:
    with (DATA / name).open() as file:
        return list(csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t"))
