"""A feed of many copies of some real files, each with identifiers, organisations and amounts of its own.

Each file is made into a pattern once, with control characters wherever the copies differ. XML allows none of those, so
a copy is one `bytes.translate` of the pattern, and is made only when it is fetched.
"""

import re
import time
from dataclasses import dataclass, field
from random import Random
from typing import Any

from harness.feed import Feed
from harness.servers import Reply, Request

MOST_COPIES = 100
CHANGED_ACTIVITIES = 3

_TAG = b"\x01\x02\x03"  # becomes C07 in the seventh copy
_SPACE = b"\x04"
_DIGITS = b"0123456789"
_VARIED_DIGITS = bytes(range(0x10, 0x1A))
_AS_VARIED = bytes.maketrans(_DIGITS, _VARIED_DIGITS)

_ORGANISATION = rb"(?:reporting|participating|provider|receiver|recipient|owner)-org"
# The tag goes after the agency, so XM-DAC-41114-1 becomes XM-DAC-C0741114-1, and still begins with its organisation.
_AGENCY = rb"\s*+(?:[A-Za-z]{2}-[A-Za-z]+-)?(?=[^\s<\"])"
_BEFORE_TAG = [
    re.compile(rb"<(?:iati|organisation)-identifier>" + _AGENCY),
    re.compile(rb"<(?:related-activity|" + _ORGANISATION + rb')\s[^>]*?\bref="' + _AGENCY),
    re.compile(rb'activity-id="' + _AGENCY),
]
_NAME = re.compile(rb"<" + _ORGANISATION + rb"(?:\s[^>]*)?(?<!/)>\s*+(?:<narrative[^>]*(?<!/)>\s*+)?[^<]*[^<\s]")
# The first digit stays, so that an amount keeps its size.
_AMOUNT = re.compile(rb"(<value(?:\s[^>]*)?>\s*-?[1-9])(\d+)")
# What an update adds. It has a new partner, since real updates also change what is known of organisations.
_PAYMENT = (
    b'<transaction><transaction-type code="3"/><transaction-date iso-date="2024-03-15"/>'
    b'<value currency="USD" value-date="2024-03-15">%(edition)d000</value>'
    b'<receiver-org ref="XM-NEW-%(edition)d"><narrative>Partner %(edition)d</narrative></receiver-org></transaction>'
)


def pattern_of(xml: bytes) -> bytes:
    """Returns the file with a mark at each identifier, link, organisation and amount."""
    for place in _BEFORE_TAG:
        xml = place.sub(lambda found: found[0] + _TAG, xml)
    xml = _NAME.sub(lambda found: found[0] + _SPACE + _TAG, xml)
    return _AMOUNT.sub(lambda found: found[1] + found[2].translate(_AS_VARIED), xml)


def copy_of(pattern: bytes, number: int) -> bytes:
    """Copy 0 is the original. Within a copy, links lead where they did, and equal amounts stay equal."""
    if number == 0:
        return pattern.translate(bytes.maketrans(_VARIED_DIGITS, _DIGITS), delete=_TAG + _SPACE)
    shuffled = bytes(Random(number).sample(_DIGITS, len(_DIGITS)))
    return pattern.translate(bytes.maketrans(_TAG + _SPACE + _VARIED_DIGITS, b"C%02d " % number + shuffled))


@dataclass
class CopiesFeed(Feed):
    """It has no dump, so each file is fetched singly. Its hashes are made up, which spares making a file twice."""

    originals: dict[str, bytes] = field(default_factory=dict)  # patterns, by publisher/dataset
    editions: dict[str, int] = field(default_factory=dict)  # how often a dataset has been changed
    making_seconds: float = 0  # of processor time
    _numbers: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.service.fallback = self.answer
        self.service.routes["/iati-data.zip"] = Reply(status=404)

    def add_original(self, path: str, xml: bytes) -> None:
        started = time.thread_time()
        self.originals[path] = pattern_of(xml)
        self.making_seconds += time.thread_time() - started

    def grow_to(self, copies: int) -> None:
        if copies > MOST_COPIES:
            raise ValueError(f"A copy's tag has room for {MOST_COPIES} copies.")
        for number in range(copies):
            suffix = f"-c{number}" if number else ""
            for original, pattern in self.originals.items():
                path = "/".join(name + suffix for name in original.split("/"))
                self.files[path], self._numbers[path] = pattern, number

    def change(self, share: float) -> list[str]:
        """Add a transaction to a few activities in this share of the datasets, and return those datasets."""
        possible = [path for path, pattern in self.files.items() if pattern and b"</iati-activity>" in pattern]
        random = Random(sum(self.editions.values()))
        chosen = random.sample(possible, max(1, round(share * len(self.files))))
        for path in chosen:
            self.editions[path] = self.editions.get(path, 0) + 1
        return chosen

    def size_of(self, path: str) -> int:
        return len(self.files[path] or b"")

    def cached_copy(self, path: str) -> dict[str, Any]:
        return {
            "cached_dataset_xml_url": f"{self.service.url}/{path}.xml",
            "hash_excluding_generated_timestamp": f"edition-{self.editions.get(path, 0)}",
            "content_length": self.size_of(path),
        }

    def answer(self, request: Request) -> Reply:
        self.service.requests.clear()
        path = request.path.lstrip("/").removesuffix(".xml")
        pattern = self.files.get(path)
        if not pattern:
            return super().answer(request)
        started = time.thread_time()
        xml = copy_of(pattern, self._numbers[path])
        if path in self.editions:
            added = _PAYMENT % {b"edition": self.editions[path]}
            xml = xml.replace(b"</iati-activity>", added + b"</iati-activity>", CHANGED_ACTIVITIES)
        self.making_seconds += time.thread_time() - started
        return Reply(xml)
