"""Files of unusual shape: ten times the size must cost about ten times the time, and no more memory."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, _corpus, peak_megabytes, seconds
from benchmarks._sites import empty_site

_BUDGET = (
    '<budget><period-start iso-date="2020-01-01"/><period-end iso-date="2020-12-31"/>'
    '<value value-date="2020-01-01">100</value></budget>'
)


def _transactions(count: int, name: str) -> bytes:
    return _corpus.invented_file([(name, "".join(map(_corpus.invented_transaction, range(count))))])


def _children(count: int, name: str) -> bytes:
    child = f'{_BUDGET}{_corpus.invented_transaction(1)}<related-activity ref="{name}" type="1"/>'
    return _corpus.invented_file([(name, _BUDGET), *((f"{name}-{number}", child) for number in range(count))])


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    with empty_site(solr_url, scratch, references=True) as site:
        for what, make, most in (("transactions", _transactions, 50_000), ("children", _children, 5000)):
            for count in (most // 10, most):
                path = scratch / f"{what}-{count}.xml"
                path.write_bytes(make(count, path.stem))
                yield Figure(f"one activity with {count:,} {what}", seconds(lambda: site.run("index", path)), "s")  # noqa: B023

    path = _corpus.write_repeated(_corpus.largest_file(scratch / "largest").read_bytes(), 10, scratch / "ten-times.xml")
    with empty_site(solr_url, scratch, references=True) as site:
        yield Figure("460 MB file, peak memory of a worker", peak_megabytes(site, "index", path), "MB", "300 or less")
