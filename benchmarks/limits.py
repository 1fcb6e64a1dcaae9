"""The limits of size at their full size, from both sides, in processes of capped memory and processor time."""

import random
import resource
import zipfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from benchmarks import Figure, _corpus, peak_megabytes, seconds
from benchmarks._sites import empty_site
from direct_indexing.reading.files import LARGEST_RECORD_BYTES, MOST_RECORD_MARKS
from harness.site import Site

MEGABYTE = 1 << 20
# Of address space: orjson reserves twelve times the length of what it reads, and touches little of it.
CAPS = {resource.RLIMIT_AS: 5000 * MEGABYTE, resource.RLIMIT_CPU: 900}


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    for name, make, core in (
        ("file", _file, "activity"),
        ("archive", _archive, "activity"),
        ("activity of text", _long_activity, "activity"),
        ("activity of transactions", _crowded_activity, "transaction"),
    ):
        with empty_site(solr_url, scratch, references=True) as site:
            making = make(scratch)
            path, expected = next(making)
            yield from _indexed(site, f"{name} at the limit", path, core, expected)
            next(making, None)
            yield Figure(f"{name} past the limit, refused in", _refusal_seconds(site, path), "s")
            path.unlink()


def _indexed(site: Site, name: str, path: Path, core: str, expected: int) -> Iterator[Figure]:
    peaks = []
    yield Figure(name, seconds(lambda: peaks.append(peak_megabytes(site, "index", path, caps=CAPS))), "s")
    yield Figure(f"{name}, peak memory of a worker", peaks[0], "MB")
    yield Figure(f"{name}, {core} documents missing", expected - site.solr.count(core), f"of {expected:,}", "0")


def _refusal_seconds(site: Site, path: Path) -> float:
    runs = []
    took = seconds(lambda: runs.append(site.run("index", path, check=False)))
    if runs[0].returncode != 1 or "the limit of" not in runs[0].stdout:
        raise RuntimeError(f"{path.name} was not refused:\n{runs[0].stdout}{runs[0].stderr}")
    return took


# Each of these yields an input just within its limit, with the documents that it holds, and then takes it past.
Making = Iterator[tuple[Path, int]]


def _file(scratch: Path) -> Making:
    xml = _corpus.largest_file(scratch / "largest").read_bytes()
    copies = settings.IATI_MAX_FILE_BYTES // len(_corpus.renamed(xml, "00-"))
    path = _corpus.write_repeated(xml, copies, scratch / "file.xml")
    yield path, copies * xml.count(b"</iati-activity>")
    with path.open("ab") as file:
        file.truncate(settings.IATI_MAX_FILE_BYTES + 1)


def _archive(scratch: Path) -> Making:
    """Mostly comments: as real data, this would be six times all of IATI."""
    head, activity, tail = _corpus.invented_file([("#", f"<!--{' ' * (MEGABYTE - 1000)}-->")]).split(b"\n")
    files, activities = settings.IATI_MAX_UNPACKED_BYTES // (1024 * MEGABYTE), 1024
    path = scratch / "archive.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(files):
            with archive.open(f"p/{number}.xml", "w") as file:
                file.write(head)
                file.writelines(activity.replace(b"#", b"%d-%d" % (number, each)) for each in range(activities))
                file.write(tail)
    yield path, files * activities
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("p/more.xml", head + activity * 100 + tail)


def _long_activity(scratch: Path) -> Making:
    generator = random.Random(0)
    words = [f"{generator.getrandbits(28):07x}" for _ in range(200_000)]

    def write(megabytes: int) -> Path:
        texts = (" ".join(generator.choices(words, k=MEGABYTE // 8 - 10)) for _ in range(megabytes))
        return _one_activity(scratch, (f"<description><narrative>{text}</narrative></description>" for text in texts))

    yield write(LARGEST_RECORD_BYTES // MEGABYTE - 1), 1
    write(LARGEST_RECORD_BYTES // MEGABYTE + 1)


def _crowded_activity(scratch: Path) -> Making:
    most = MOST_RECORD_MARKS // sum(map(_corpus.invented_transaction(0).count, "<="))
    yield _one_activity(scratch, map(_corpus.invented_transaction, range(most - 100))), most - 100
    _one_activity(scratch, map(_corpus.invented_transaction, range(most + 1000)))


def _one_activity(scratch: Path, elements: Iterator[str]) -> Path:
    (path := scratch / "activity.xml").write_bytes(_corpus.invented_file([("XM-B-1", "".join(elements))]))
    return path
