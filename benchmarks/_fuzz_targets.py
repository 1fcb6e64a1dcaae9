"""What each target reads, from which first inputs, and what must hold of its result. It runs in a scratch home."""

# ruff: noqa: E402

import io
import os
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from math import fsum, isclose, isfinite
from pathlib import Path

import django
import orjson

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "iaticloud.settings")
django.setup()

from django.conf import settings

from benchmarks import _fuzz_requests as requests
from benchmarks._fuzz_checks import check_document, check_storable
from benchmarks._fuzzer import fuzz
from direct_indexing.cores import CORES
from direct_indexing.documents.building import Circumstances, build
from direct_indexing.ledger import codelists
from direct_indexing.ledger.rates import current_exchange
from direct_indexing.money.accounts import Accounts, Family
from direct_indexing.reading.files import IatiFile
from direct_indexing.reading.records import group, read_record
from direct_indexing.standard.tree import IDENTIFIER_FIELDS
from direct_indexing.validation.engine import validate
from harness import ROOT, SHARED, typesetting
from harness.hdx import invented_package
from hdx_adapter.mapping import descriptions
from hdx_adapter.remote import saved
from iaticloud.errors import Refused
from iaticloud.storage.database import migrate_if_needed
from legacy_currency_convert import months
from legacy_currency_convert.prices import files as price_files
from legacy_currency_convert.reading import formats
from reference_pipeline.catalogue import files as catalogue_files
from reference_pipeline.parsing import files as reference_files
from reference_pipeline.parsing import pdf, pdf_text
from reference_pipeline.reference import RecordValues, Reference
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.matching import match

EXAMPLES = ROOT / "examples"
SEED_BYTES = 8000
_CORES = {core.name: core for core in CORES}
_names, _exchange = cache(codelists.current), cache(current_exchange)
_validation_lists = cache(codelists.for_validation)


def _paths(own: str, *shared: str) -> list[Path]:
    found = [*sorted(EXAMPLES.glob(own)), *(path for pattern in shared for path in sorted(SHARED.glob(pattern)))]
    return [path for path in found if path.is_file()]


def _as_file(data: bytes) -> Path:
    path = settings.HOME / "input"
    path.write_bytes(data)
    return path


def iati(data: bytes) -> None:
    """Every document fits its core, and the rows of the split add up to the transactions."""
    file = IatiFile(io.BytesIO(data))
    for kind, element in file:
        record, _ = read_record(element, kind, file.version)
        record.setdefault(IDENTIFIER_FIELDS[kind], "unnamed")
        published = [each.get("transaction_value", 0) for each in group(record, "transaction")]
        accounts = Accounts(kind, record, Family(), _exchange(), {})
        split = []
        for core, documents in build(kind, record, accounts, Circumstances("k", {}, {}, 1, _names())):
            for document in map(orjson.loads, documents):
                check_document(_CORES[core], document)
                if core == "flow" and document["id"].startswith("k-t"):
                    split.append(document.get("value", 0))
        slack = 1e-9 * fsum(map(abs, published)) + 1e-9
        assert isclose(fsum(split), fsum(published), abs_tol=slack), "the split loses money"


def iati_seeds() -> Iterator[bytes]:
    return map(Path.read_bytes, _paths("iati/*/*.xml", "cases/*.xml", "iati/standard/examples/*.xml"))


def validation(data: bytes) -> None:
    """Any bytes get a report, whose findings lie within the file and take one line each."""
    report = validate(io.BytesIO(data), _validation_lists(), lambda identifiers: set())
    check_storable(report.official(details=True, meta=True))
    last_line = data.count(b"\n") + data.count(b"\r") + 1
    for finding in report.findings:
        assert 1 <= finding.line <= last_line, f"line outside the file: {finding.id}"
        assert "\n" not in finding.message + finding.mend, f"message of several lines: {finding.id}"
    if report.status == 400:
        raise Refused(report.findings[0].message)


def validation_seeds() -> Iterator[bytes]:
    yield from iati_seeds()
    yield from map(Path.read_bytes, sorted(SHARED.glob("validator/tests/edge/*.xml")))


def rates(data: bytes) -> None:
    for rate in formats.read(data).rates:
        assert isfinite(rate.value) and rate.value > 0, f"impossible rate: {rate}"
        assert months.PATTERN.match(rate.month) and rate.month.isascii(), f"impossible month: {rate}"
        assert len(rate.currency) == 3, f"impossible currency: {rate}"


def rates_seeds() -> Iterator[bytes]:
    yield b"month,currency,sdr_per_unit,problem\n2020-03,USD,0.8,\n2020-03,EUR,0.88,\n"
    yield b"Month;Currency;units_per_usd\n03/2020;KES;125,5\n2020-04;XDR;0,75\n"
    yield b'[{"year": 2020, "month": 3, "currency_id": "USD", "value": 0.8}]'
    yield b"SDRs per Currency unit for March 2020\nCurrency\tMarch 02, 2020\tMarch 31, 2020\nEuro\t0.8\t0.81\nNotes:\n"
    yield (
        b'<EXCHANGE_RATE_REPORT><ReportName>SDRs per Currency unit</ReportName><EFFECTIVE_DATE VALUE="02-Mar-2020">'
        b'<RATE_VALUE ISO_CHAR_CODE="EUR">0.8</RATE_VALUE></EFFECTIVE_DATE></EXCHANGE_RATE_REPORT>'
    )
    for path in sorted(SHARED.glob("imf/samples/*")):
        yield path.read_bytes()[: None if path.suffix == ".json" else SEED_BYTES]


def prices(data: bytes) -> None:
    series = price_files.read(data)
    assert all(isfinite(index) and index > 0 for index in series.indexes), f"impossible index: {series}"
    assert 1000 <= series.first_year < series.last_year <= 9999, f"impossible years: {series.years}"


def prices_seeds() -> Iterator[bytes]:
    yield b"year,index\n2019,96.5\n2020,97.8\n2021,102.2\n"
    yield b"Prices\n\nCountry;Year;Percent\nUSA;2020;1,3%\nUnited States;2021;4,5%\nKenya;2021;6\n"
    yield b"Country Code,Indicator Code,2019,2020,2021,\nUSA,NY.GDP.DEFL.KD.ZG,1.7,1.3,,\n"
    entry = {"indicator": {"id": "NY.GDP.DEFL.ZS"}, "country": {"id": "US"}, "countryiso3code": "USA"}
    entries = [entry | {"date": str(year), "value": year - 1920.5} for year in (2021, 2020)]
    yield orjson.dumps([{"page": 1, "pages": 1}, entries], option=orjson.OPT_INDENT_2)
    yield b'[{"message": [{"id": "120", "key": "Invalid value", "value": "Not valid"}]}]'
    yield from map(Path.read_bytes, sorted(SHARED.glob("prices/us_gdp_deflator.csv")))


def hdx(data: bytes) -> None:
    package = saved.read_package(_as_file(data))
    resource = descriptions.choose_resource(package)
    check_storable(descriptions.metadata(package, resource, descriptions.Wish(), "https://hdx.example"))
    check_storable([descriptions.tags(package, ["portal"]), descriptions.facts(package, resource)])


def hdx_seeds() -> Iterator[bytes]:
    yield orjson.dumps(invented_package(1, ("CSV", "JSON")), option=orjson.OPT_INDENT_2)
    yield from map(Path.read_bytes, _paths("hdx/*.json", "hdx/samples/packages/*.json", "hdx/samples/responses/*"))


_CITATIONS = [
    "K. Ek and D. Ost, Toy Rev. D 49, 1584 (1994); ibid. 15, 251; see also A. Nor, arXiv:1801.00001",
    "(a) Ek, K.; Ost, D. Toy Chem. 2010, 12, 345. (b) Nor, A. In NIPS 2014. PMID: 123",
    "F. Orsolo, Paper Ships (Baltimore, 1973), ISBN 0-306-40615-2, doi:10.5555/1_7",
    "Orsolo, Paper Ships, op. cit., p. 44.",
]
_REFERENCE_LISTS = [
    "References\n" + "\n".join(_CITATIONS) + "\nIbid., p. 4.\nAppendix A\nProofs",
    "TY  - BOOK\nAU  - Ek, K.\nTI  - Dust\nPY  - 2001\nSP  - 3\nDO  - 10.5555/1\nSN  - 0306406152\nER  - \n",
    '@string{j = "Icarus"}\n@article{a, author = {Ek, B. and others}, journal = j # "s", year = 2001, pages = {1--2}}',
    "<TEI><listBibl><biblStruct><analytic><title>Dust</title><author><forename>K</forename><surname>Ek</surname>"
    '</author><idno type="PMID">1</idno></analytic><monogr><title level="j">J</title><imprint><date when="2001"/>'
    '<biblScope unit="page" from="1"/></imprint></monogr></biblStruct><bibl>Ek 2001</bibl></listBibl></TEI>',
]


def reference_file(data: bytes) -> None:
    """The first line is the file's name."""
    name, _, content = data.partition(b"\n")
    for paper in reference_files.parse(name.decode(errors="replace").replace("\0", "")[:200], content).papers:
        check_storable([paper.key, paper.doi, [(each.reference, each.works) for each in paper.citations]])


def reference_file_seeds() -> Iterator[bytes]:
    for path in _paths("references/*.raw", "references/samples/**/*"):
        yield path.name.encode() + b"\n" + path.read_bytes()[:SEED_BYTES]
    yield from (b"list\n" + text.encode() for text in _REFERENCE_LISTS)
    yield b"a.pdf\n" + typesetting.manuscript(_CITATIONS, "numbered", 2)


def reference_pdf(data: bytes) -> None:
    """A PDF's words, so that mutations reach our own code: each line has a page, x, y, size and some text."""
    pages: list[list[pdf_text.Word]] = [[] for _ in range(10)]
    for page, x, y, size, text in re.findall(r"(\d) (\d{1,3}) (\d{1,3}) (\d\d?) (.*)", data.decode(errors="replace")):
        for word in re.finditer(r"\S+", text):
            left, right = (int(x) + at * int(size) / 2 for at in word.span())
            pages[int(page)].append(pdf_text.Word(word[0], left, right, int(y), int(size), size))
    pdf.in_pages(pages)


def reference_pdf_seeds() -> Iterator[bytes]:
    for label, indent in ("[{}] ", 0), ("", 12), ("", 0):
        rows = ["0 60 800 8 Toy Letters", "0 300 30 8 1", "0 60 760 12 References"]
        for at, text in enumerate(3 * _CITATIONS):
            page, x, y = at // 8, 60 + 250 * (at // 4 % 2), 740 - 20 * (at % 4)
            rows += [
                f"{page} {x} {y} 8 {label.format(at + 1)}{text[:40]}",
                f"{page} {x + indent} {y - 10} 8 {text[40:]}",
            ]
        yield "\n".join([*rows, "1 310 500 8 Figure 1: Moons", "1 310 400 12 Appendix"]).encode()


def reference_word(data: bytes) -> None:
    """The document's XML, and after a blank line that of its footnotes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in zip(("document", "footnotes"), data.split(b"\n\n"), strict=False):
            archive.writestr(f"word/{name}.xml", part)
    reference_file(b"a.docx\n" + content.getvalue())


def reference_word_seeds() -> Iterator[bytes]:
    paragraphs = [f"<p><t>{text}</t><br/><del><t>1999</t></del></p>" for text in _CITATIONS]
    yield f'<d><p><pPr><pStyle val="Heading1"/></pPr><t>References</t></p>{"".join(paragraphs)}</d>'.encode()
    yield f"<d/>\n\n<f><footnote>{'</footnote><footnote>'.join(paragraphs)}</footnote></f>".encode()


class _Catalogue:
    """The example catalogue, in memory."""

    def __init__(self) -> None:
        self.by_key = defaultdict(list)
        for _, entry in catalogue_files.records(EXAMPLES / "references" / "catalogue.jsonl"):
            assert isinstance(entry, RecordValues)
            for key in (record := MatchRecord.of(entry)).keys():  # noqa: SIM118
                self.by_key[key].append(record)

    def counts(self, keys: Collection[str]) -> dict[str, int]:
        return {key: len(records) for key, records in self.records(keys).items()}

    def records(self, keys: Collection[str]) -> dict[str, list[MatchRecord]]:
        return {key: self.by_key[key] for key in keys if key in self.by_key}

    def stems(self, names: Collection[str]) -> dict[str, set[str]]:
        return {}


_catalogue = cache(_Catalogue)


def reference_string(data: bytes) -> None:
    """The first line is the text, and any others are the marked-up parts."""
    [resolution] = match([Reference(*data.decode(errors="replace").split("\n")[:10])], _catalogue(), 0.8)
    assert 0 <= resolution.score <= 1, "score out of range"
    orjson.dumps(resolution)


def reference_string_seeds() -> Iterator[bytes]:
    for seed in reference_file_seeds():
        name, _, content = seed.partition(b"\n")
        with suppress(Refused):
            for citation in reference_files.parse(name.decode(), content).papers[0].citations[:12]:
                yield "\n".join(vars(citation.reference).values()).rstrip().encode()


def catalogue(data: bytes) -> None:
    for _, entry in catalogue_files.records(_as_file(data)):
        if isinstance(entry, RecordValues):
            check_storable(entry)
            MatchRecord.loads(MatchRecord.of(entry).dumps()).keys()


def catalogue_seeds() -> Iterator[bytes]:
    yield (
        b'[{"id": "a", "type": "article-journal", "author": [{"family": "Ek", "given": "A."}], "title": "Dust", '
        b'"issued": {"date-parts": [[2001]]}, "container-title": "Icarus", "volume": 3, "page": "12-19"}]'
    )
    yield b'@string{j = "Icarus"}\n@article{a,\n author = {{\\"O}st and Ek, B.},\n journal = j # "s",\n year = 2001}\n'
    yield from (path.read_bytes()[:2500] for path in _paths("references/*.jsonl", "references/bib_samples/*"))


TARGETS: dict[str, tuple[Callable[[bytes], None], Callable[[], Iterator[bytes]]]] = {
    "iati": (iati, iati_seeds),
    "validation": (validation, validation_seeds),
    "rates": (rates, rates_seeds),
    "prices": (prices, prices_seeds),
    "hdx": (hdx, hdx_seeds),
    "reference_files": (reference_file, reference_file_seeds),
    "reference_pdf": (reference_pdf, reference_pdf_seeds),
    "reference_word": (reference_word, reference_word_seeds),
    "reference_strings": (reference_string, reference_string_seeds),
    "catalogue": (catalogue, catalogue_seeds),
    "push": (requests.push, requests.push_seeds),
    "queries": (requests.query, requests.query_seeds),
    "datastore": (requests.datastore, requests.datastore_seeds),
    "totals": (requests.totals, requests.totals_seeds),
}

if __name__ == "__main__":
    name, seconds, seed, keep = sys.argv[1:]
    migrate_if_needed()
    read, seeds = TARGETS[name]
    print(orjson.dumps(asdict(fuzz(read, list(seeds()), float(seconds), int(seed), Path(keep)))).decode())
