"""The real IATI files that the benchmarks read."""

import csv
import os
import re
import zipfile
from collections.abc import Iterable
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


def bench_listing() -> list[dict[str, str]]:
    return [row for row in listing() if row["in_bench"] == "yes"]


def listing_unless(setting: str) -> list[dict[str, str]]:
    """The whole corpus, or for a quick trial the bench set, if the environment has this setting."""
    return bench_listing() if os.environ.get(setting) else listing()


def bench_set(folder: Path) -> Path:
    return unpack(folder, bench_listing())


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


def renamed(xml: bytes, prefix: str) -> bytes:
    """The same activities, and the same families, under other identifiers."""
    return re.sub(rb'(<iati-identifier>\s*(?=[^<\s])|<related-activity\s[^>]*?ref=")', rb"\g<1>" + prefix.encode(), xml)


def write_repeated(xml: bytes, copies: int, path: Path) -> Path:
    """One file with the activities of another many times over."""
    start, end = xml.index(b"<iati-activity "), xml.rindex(b"</iati-activities>")
    with path.open("wb") as file:
        file.write(xml[:start])
        file.writelines(renamed(xml[start:end], f"{copy}-") for copy in range(copies))
        file.write(xml[end:])
    return path


def invented_file(activities: Iterable[tuple[str, str]]) -> bytes:
    """From each activity's identifier and further elements."""
    body = "".join(
        f'<iati-activity default-currency="EUR"><iati-identifier>{identifier}</iati-identifier>'
        f'<reporting-org ref="XM-B" type="10"/><title><narrative>Wells {identifier}</narrative></title>'
        f'<recipient-country code="KE"/><sector code="14030"/>{elements}</iati-activity>\n'
        for identifier, elements in activities
    )
    return f'<iati-activities version="2.03">\n{body}</iati-activities>'.encode()


def invented_transaction(number: int) -> str:
    day = f"{2010 + number % 12}-{1 + number % 11:02}-15"
    return (
        f'<transaction ref="{number}"><transaction-type code="3"/><transaction-date iso-date="{day}"/>'
        f'<value value-date="{day}">{number}.5</value></transaction>\n'
    )
