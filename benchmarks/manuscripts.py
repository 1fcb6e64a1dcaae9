"""Accuracy outside astronomy, and the share of the links that survive being typeset as a PDF and read back."""

import csv
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import Figure
from harness import SHARED, typesetting
from harness.site import Site, site_on
from iaticloud.errors import Refused
from iaticloud.storage.database import chunks

SETS = {"other fields": SHARED / "references" / "other-fields", "astronomy": SHARED / "references"}
REFERENCES_PER_PAPER = 120


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    for name, folder in SETS.items():
        if not (folder / "gold.jsonl").exists():
            raise Refused(f"This benchmark reads real citations from {folder}, which is not there.")
        rows = [json.loads(line) for line in (folder / "gold.jsonl").read_bytes().splitlines()]
        texts = [" ".join((row.get("refstring") or row["text"]).split()) for row in rows]
        with site_on(solr_url, scratch / name / "home") as site:
            site.run("references", "load", folder / "catalogue.jsonl")
            (scratch / "strings.txt").write_text("\n".join(texts), encoding="utf-8")
            printed = site.run("references", "match", scratch / "strings.txt", "--json").stdout
            links = [json.loads(line)["bibcode"] for line in printed.splitlines()]
            if name == "other fields":
                yield from _accuracy(rows, links)
            yield from _typeset(site, scratch / name, texts, links)


def _half(row: dict[str, Any]) -> str:
    is_held_out = hashlib.sha256((row["expected"] or row["text"]).encode()).digest()[5] % 2
    return "held-out half" if is_held_out else "tuning half"


def _accuracy(rows: list[dict[str, Any]], links: list[str | None]) -> Iterator[Figure]:
    groups = defaultdict(list)
    for row, link in zip(rows, links, strict=True):
        for group in (_half(row), row["field"]):
            groups[group].append((link, row["expected"]))
    for group, pairs in sorted(groups.items()):
        right = len([link for link, expected in pairs if link and link == expected])
        linked, catalogued = len([link for link, _ in pairs if link]), len([each for _, each in pairs if each])
        is_half = group.endswith("half")
        yield Figure(f"{group}, precision", 100 * right / linked, "%", "99.7 or more" if is_half else "")
        yield Figure(f"{group}, recall", 100 * right / catalogued, "%", "98 or more" if is_half else "")


def _typeset(site: Site, folder: Path, texts: list[str], links: list[str | None]) -> Iterator[Figure]:
    """Each PDF goes from its file to its stored links, which are compared with those of the same strings."""
    layouts = [(style, columns) for style in typesetting.STYLES for columns in (1, 2)]
    for style, columns in layouts:
        for number, listed in enumerate(chunks(texts, REFERENCES_PER_PAPER)):
            (folder / f"{style}-{columns}-{number}.pdf").write_bytes(typesetting.manuscript(listed, style, columns))
    site.run("RESOLVE", "-s", *folder.glob("*.pdf"))
    plain = {(at // REFERENCES_PER_PAPER, link) for at, link in enumerate(links) if link}
    exported = {tuple(row[:2]) for row in csv.reader(site.run("references", "export").stdout.splitlines())}
    for style, columns in layouts:
        kept = [link for number, link in plain if (f"{style}-{columns}-{number}.pdf", link) in exported]
        name = f"{folder.name}, {style} in {columns} columns, links kept"
        yield Figure(name, 100 * len(kept) / len(plain), "%", "97 or more")
