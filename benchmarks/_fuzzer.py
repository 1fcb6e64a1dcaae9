"""A seeded mutator that keeps each input which takes our code along a new branch."""

import random
import re
import signal
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

from harness import ROOT
from iaticloud.errors import Refused

CAP_SECONDS = 5  # of processor time for one input, traced
LARGEST_INPUT = 60_000
_OURS = tuple(
    f"{ROOT / package}/"
    for package in ("direct_indexing", "hdx_adapter", "iaticloud", "legacy_currency_convert", "reference_pipeline")
)
_TOKEN = re.compile(rb"[\w.-]+|\s+|.", re.S)
# What a value, or a whole element, member or line, looks like in the formats that we read.
_VALUE = re.compile(rb"""(?:(?<==")|(?<=: "))[^"]*|(?<=>)[^<>\n]+(?=<)|(?<=[{=\t,])[^{}\t,&\n"<>]+|\d+""")
_PART = re.compile(rb"<([\w:-]+)[^<>]*(?:/>|>.{0,1500}?</\1>)|(?<=[\n&])[^\n&<>]+[\n&]", re.S)
_AWKWARD = [
    *(each.encode() for each in ("", " ", "\t", "\r", "\xa0", "\u2028", "\ufeff", "²", "٣", "İ", "ß", "ﬃ", "😀", "−1")),
    *rb"""0 -0 -1 1e18 -1e18 1e308 1e999 1e-320 NaN Infinity 2147483648 99999999999999999999 1,234 1.2.3 100%
    0000-00-00 0001-01-01 9999-12-31 2020-02-30 0001-01-01T00:00:00+14:00 2020-13 null true [] {} [[]] [null] {"a":1}
    "" "\ud800" "\u0000" &#0; &#x10FFFF; &amp; &x; <![CDATA[ ]]> <!-- --> <a/>
    %00 %ff \ \\ " ' { } ( ) [ ] * $ : ,""".split(),
    b"\0",
    b"\xff",
    b"9" * 5000,
    b"x" * 40_000,
]


class TooSlow(BaseException):
    """Not an Exception, so that no handler in the product can take it for its own."""


@dataclass
class Outcome:
    inputs: int = 0
    refused: int = 0
    branches: int = 0
    seconds: float = 0
    findings: dict[str, str] = field(default_factory=dict)  # the saved input, by fault and place


def mutate(data: bytes, corpus: Sequence[bytes], chance: random.Random) -> bytes:
    def span(pattern: re.Pattern[bytes], text: bytes) -> tuple[int, int]:
        match = pattern.search(text, chance.randrange(len(text) + 1)) or pattern.search(text)
        return match.span() if match else (0, 0)

    for _ in range(chance.choice((1, 1, 1, 2, 3, 6))):
        pattern = chance.choice((_TOKEN, _VALUE, _VALUE, _VALUE, _PART, _PART))
        start, end = span(pattern, data)
        own, other = data[start:end], chance.choice(corpus)
        borrowed, awkward = other[slice(*span(pattern, other))], chance.choice(_AWKWARD)
        repeated = own * min(chance.choice((2, 3, 40, 3000)), LARGEST_INPUT // (2 * len(own) + 1))
        replacement = chance.choice((b"", borrowed, borrowed, own + borrowed, awkward, own + awkward, repeated))
        data = data[:start] + replacement + data[end:]
    if chance.random() < 0.03:
        cut = chance.randrange(len(data) + 1)
        data = chance.choice((data[:cut], data[:cut] + chance.randbytes(1) + data[cut + 1 :]))
    return data[:LARGEST_INPUT]


def fuzz(read: Callable[[bytes], object], seeds: Sequence[bytes], seconds: float, seed: int, keep: Path) -> Outcome:
    """Anything but a result or a `Refused` is a finding. The first input that shows each is saved in `keep`."""
    chance, outcome, started = random.Random(seed), Outcome(), time.monotonic()
    branches: set[tuple[int, int, int]] = set()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if not frame.f_code.co_filename.startswith(_OURS):
            return None
        function, before = id(frame.f_code), 0

        def step(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal before
            branches.add((function, before, before := frame.f_lineno))
            return step

        return step

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise TooSlow

    def is_worth_keeping(data: bytes) -> bool:
        known = len(branches)
        outcome.inputs += 1
        try:
            signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)
            sys.settrace(trace)
            try:
                read(data)
            finally:
                sys.settrace(None)
                signal.setitimer(signal.ITIMER_PROF, 0)
        except Refused:
            outcome.refused += 1
        except (Exception, TooSlow) as error:
            _record(error, data, outcome, keep)
            return False
        return len(branches) > known

    signal.signal(signal.SIGPROF, interrupt)
    corpus = [each[:LARGEST_INPUT] for each in seeds]
    # Untraced and uncapped, as it pays for imports and tables.
    read(corpus[0])
    for each in corpus:
        is_worth_keeping(each)
    while time.monotonic() - started < seconds:
        # Small inputs run faster, and a change is likelier to matter in them.
        parent = min(chance.choices(corpus, k=2), key=len)
        if is_worth_keeping(data := mutate(parent, corpus, chance)):
            corpus.append(data)
    outcome.branches, outcome.seconds = len(branches), time.monotonic() - started
    return outcome


def _record(error: BaseException, data: bytes, outcome: Outcome, keep: Path) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    last = next((frame for frame in reversed(frames) if frame.filename.startswith(_OURS)), frames[-1])
    fault = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    if isinstance(error, AssertionError):
        fault += f" {str(error).partition(':')[0]}"
    if fault not in outcome.findings:
        keep.mkdir(parents=True, exist_ok=True)
        path = keep / str(len(outcome.findings))
        path.write_bytes(data)
        outcome.findings[fault] = str(path)
        print(f"{path}: {fault}: {str(error)[:300]}", file=sys.stderr, flush=True)
