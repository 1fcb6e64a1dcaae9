"""Imports rates from files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from iaticloud.errors import Refused
from legacy_currency_convert.jobs import storing
from legacy_currency_convert.reading import formats
from legacy_currency_convert.reading.rows import Rate, Reading

MAX_BYTES = 128 << 20


def import_files(paths: Sequence[Path], notify: bool = True) -> tuple[storing.Changes, Counter[str]]:
    """Store the files' rates, or none if one is bad. Return what changed, and the skipped figures by reason."""
    rates: list[Rate] = []
    skipped: Counter[str] = Counter()
    for path in paths:
        try:
            reading = _read(path)
        except Refused as error:
            raise Refused(f"{path}: {error} Nothing was imported.") from None
        rates += reading.rates
        skipped += reading.skipped
    changes = storing.store(rates)
    if changes and notify:
        storing.announce(in_background=False)
    return changes, skipped


def describe(skipped: Counter[str]) -> str:
    """Return the counts of skipped figures in words, the commonest reason first."""
    return ", ".join(f"{count:,} ({reason})" for reason, count in skipped.most_common())


def content_of(path: Path) -> bytes:
    """The bytes of a file that is not too large."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(f"{error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise Refused(f"It is larger than the limit of {MAX_BYTES >> 20} MB.")
    return content


def _read(path: Path) -> Reading:
    reading = formats.read(content_of(path))
    if not reading.rates and reading.skipped:
        raise Refused(f"It holds no monthly rates; skipped {describe(reading.skipped)}.")
    if not reading.rates:
        raise Refused("It holds no monthly rates.")
    return reading
