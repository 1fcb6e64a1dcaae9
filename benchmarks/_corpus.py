"""The real IATI files that the benchmarks read."""

import csv
import zipfile
from contextlib import suppress
from pathlib import Path

from lxml import etree

from benchmarks import seconds
from harness import SHARED
from iaticloud.errors import Refused

CORPUS = SHARED / "iati" / "corpus.zip"


def listing() -> list[dict[str, str]]:
    if not CORPUS.exists():
        raise Refused(f"This benchmark reads real IATI files from {CORPUS}, which is not there.")
    with CORPUS.with_suffix(".tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def unpack(folder: Path, rows: list[dict[str, str]]) -> Path:
    with zipfile.ZipFile(CORPUS) as archive:
        archive.extractall(folder, [row["path"] for row in rows])
    return folder


def bench_set(folder: Path) -> Path:
    return unpack(folder, [row for row in listing() if row["in_bench"] == "yes"])


def largest_file(folder: Path) -> Path:
    row = max(listing(), key=lambda row: int(row["bytes"]))
    return unpack(folder, [row]) / row["path"]


def xml_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.xml"))


def bare_parse_seconds(folder: Path, repeats: int = 5) -> float:
    """The yardstick: one process that parses every file and keeps nothing. The best of several passes."""

    def parse() -> None:
        for path in folder.rglob("*.xml"):
            with suppress(etree.XMLSyntaxError):
                for _, element in etree.iterparse(path, tag="iati-activity"):
                    element.clear()

    return min(seconds(parse) for _ in range(repeats))
