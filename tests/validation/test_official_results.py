"""Our findings against those of the official Validator, on its own test files and on real ones."""

import csv
import json
import zipfile
from collections import Counter, defaultdict
from copy import deepcopy
from datetime import UTC, datetime

import pytest
from lxml import etree

from direct_indexing.ledger import codelists
from direct_indexing.standard.structure import VERSIONS, shape_of
from direct_indexing.validation import links, rules
from direct_indexing.validation.codes import CodeChecker
from direct_indexing.validation.engine import validate
from direct_indexing.validation.lists import Lists
from direct_indexing.validation.records import Setting
from direct_indexing.validation.xsd import schema_of

DAY_OF_THE_TABLES = datetime(2027, 1, 4, 12, tzinfo=UTC).timestamp()
IN_THE_DATASTORE = {"NL-KVK-27108436-000142", "NL-KVK-27108436-000122"}


@pytest.fixture(scope="module")
def lists(shared):
    standard, _ = codelists.fetch(str(shared / "iati" / "standard" / "codelists"))
    return Lists(standard | codelists.fetch(str(shared / "validator" / "lists"))[0])


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def counts(findings):
    return Counter(finding.id for finding in findings if not finding.extra)


def listed(text):
    return Counter({id: int(count) for id, count in (pair.split("=") for pair in text.split())})


def differences(ours, theirs):
    """By key and id, how many more findings we have."""
    found = {}
    for key in ours.keys() | theirs.keys():
        surplus = Counter(ours.get(key, {}))
        surplus.subtract(theirs.get(key, {}))
        if any(surplus.values()):
            found[key] = {id: count for id, count in surplus.items() if count}
    return found


def by_file(table):
    expected = defaultdict(Counter)
    for row in table:
        expected[row["file"]][row["id"]] += int(row["count"])
    return expected


def reports_of(folder, lists):
    reports = {}
    for path in folder.iterdir():
        with path.open("rb") as file:
            reports[path.name] = validate(file, lists, IN_THE_DATASTORE.intersection, DAY_OF_THE_TABLES)
    return reports


@pytest.fixture(scope="module")
def bench(shared, lists):
    names = {row["file"] for row in rows(shared / "validator" / "oracle.tsv")}
    with zipfile.ZipFile(shared / "iati" / "corpus.zip") as corpus:
        members = {"/".join(member.split("/")[-2:]): member for member in corpus.namelist()}
        return {name: validate(corpus.open(members[name]), lists, lambda _: set(), DAY_OF_THE_TABLES) for name in names}


def test_real_files(shared, bench):
    table = rows(shared / "validator" / "oracle.tsv")
    assert differences({name: counts(report.findings) for name, report in bench.items()}, by_file(table)) == {}
    assert {name: str(report.status) for name, report in bench.items()} == {
        row["file"]: row["http_status"] for row in table
    }


def test_real_files_by_activity(shared, bench):
    theirs = {
        (row["file"], json.loads(row["identifier"])): listed(row["counts"])
        for row in rows(shared / "validator" / "oracle_by_activity.tsv")
    }
    ours = {
        (name, findings[0].identifier): counts(findings)
        for name, report in bench.items()
        for findings in report.by_owner()
    }
    assert differences(ours, theirs) == {}


def test_the_validators_own_files(shared, lists):
    reports = reports_of(shared / "validator" / "tests" / "files", lists)
    table = rows(shared / "validator" / "tests" / "expected.tsv")
    ours = {name: counts(report.findings) for name, report in reports.items()}
    assert differences(ours, {row["file"]: listed(row["counts"]) for row in table}) == {
        # With a root inside the root, the official Validator loses two organisations, and calls them repeats.
        "iati-org-schema-errors-broken-root-element.xml": {"0.3.1": -1, "1.1.2": -1, "1.18.8": 2}
    }
    assert {name: (str(report.status), report.file_type, report.version) for name, report in reports.items()} == {
        row["file"]: (row["http_status"], row["file_type"], row["version"]) for row in table
    }


def test_edge_cases(shared, lists):
    reports = reports_of(shared / "validator" / "tests" / "edge", lists)
    ours = {name: counts(report.findings) for name, report in reports.items()}
    theirs = by_file(rows(shared / "validator" / "tests" / "expected_edge.tsv"))
    assert differences(ours, theirs) == {"activity-in-a-comment.xml": {"1.1.21": -1}}
    extras = {name: [finding.id for finding in report.findings if finding.extra] for name, report in reports.items()}
    assert {name: ids for name, ids in extras.items() if ids} == {
        "future-date-in-second-transaction.xml": ["11.2.1"],
        "two-other-sectors-no-percentages.xml": ["2.1.2"],
        "regions-without-vocabulary-sum-20.xml": ["3.4.2"],
        "narrative-bad-language.xml": ["9.95.1"],
        "date-with-offset.xml": ["8.6.3"],
        "title-only-a-space.xml": ["4.3.1"],
        "foreign-element-after-last-activity.xml": ["0.3.1"],
        "duplicates-two-pairs.xml": ["1.1.2"],
    }


@pytest.mark.parametrize("version", VERSIONS)
def test_ids_severities_and_categories(shared, version):
    ours = {*links.CHECKS}
    for tag in ("iati-activity", "iati-organisation"):
        ours |= {*rules.checks_of(tag), *CodeChecker(tag, Setting(version, Lists({}), 0)).checks}
    facts = {(check.id, check.severity, check.category) for check in ours if version in check.versions}
    table = [row for row in rows(shared / "validator" / "ids.tsv") if version in row["versions"]]
    # The two checks of the version cannot fail after 0.6.1, and the position check is our own.
    unmatched = facts ^ {(row["id"], row["severity"], row["category"]) for row in table}
    assert {id for id, _, _ in unmatched} == {"9.1.1", "9.97.1", "geo.1"}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("kind", "root_tag"), [("activity", "iati-activities"), ("organisation", "iati-organisations")]
)
def test_our_schema_agrees_with_the_standards(shared, version, kind, root_tag):
    """On the Standard's example, with each part of it removed, repeated or spoilt in turn."""
    standard = shared / "iati" / "standard"
    theirs = etree.XMLSchema(file=standard / "schemas" / version / f"{root_tag}-schema.xsd")
    ours = schema_of(shape_of(root_tag, version).children[0])
    root = etree.parse(standard / "examples" / f"{kind}-standard-example-annotated-{version}.xml").getroot()
    etree.strip_tags(root, etree.Comment)
    del root[1:]
    verdicts = set()
    for change in changes(root[0]):
        verdicts.add(is_valid := theirs.validate(root))
        assert ours.validate(root[0]) == is_valid, change
    assert verdicts == {True, False}


def changes(record):
    """Changes the record, yields what was done, and undoes it."""
    for element in list(record.iterdescendants()):
        parent, twin = element.getparent(), deepcopy(element)
        element.addnext(twin)
        yield f"two {element.tag}"
        position = parent.index(element)
        parent.remove(twin)
        parent.remove(element)
        yield f"no {element.tag}"
        parent.insert(position, element)
        for name, value in element.items():
            element.set(name, "- %")
            yield f"bad {element.tag}/@{name}"
            del element.attrib[name]
            yield f"no {element.tag}/@{name}"
            element.set(name, value)
