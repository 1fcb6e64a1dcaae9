"""A large file's next version is skimmed. The ledger must end as if every byte had been parsed."""

import random
import re

import pytest

from direct_indexing.ledger import changes, outlines
from direct_indexing.models import Content, Dataset, Entry, OrganisationClaims, Problem
from direct_indexing.reading import skimming
from tests.direct_indexing.support import activity, iati, identifiers, job, transaction, values

PAID_BY = '<provider-org ref="XM-{0}"><narrative>Fund {0}</narrative></provider-org>'
PARTS = [
    *(activity(f"A{number}", transaction(number, body=PAID_BY.format(number % 4))) for number in range(6)),
    activity("A1", title="A second copy"),
    activity("B", transaction("no number")),
    activity("", title="No identifier"),
    activity("C", '<x:note xmlns:x="urn:x"/>'),
    activity("C2", '<x:note xmlns:x="urn:x"/>'),
    activity("D", title=f"<![CDATA[{activity('A2')}{activity('A3')}]]>"),
    activity("E").replace("</iati-activity>", "</iati-activity >"),
    activity("F").replace("\n", "\r\n"),
    "<!-- </iati-activity>\n" + activity("A4", transaction(4, body=PAID_BY.format(0))) + "-->\n",
    "<stray/>\n",
    "\n\n",
]


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(outlines, "SMALLEST_FILE_BYTES", 0)


@pytest.fixture
def parsed(monkeypatch):
    """The identifiers of the elements that reach the ledger from the parser."""
    found, identifier_of = [], changes.identifier_of
    monkeypatch.setattr(changes, "identifier_of", lambda each: found.append(identifier_of(each)) or found[-1])
    return found


def ledger():
    present = Entry.objects.filter(removed=False)
    of_reading = Problem.objects.filter(stage__in=(Problem.Stage.FILE, Problem.Stage.RECORD))
    return (
        sorted(present.values_list("key", "identifier", "line", "content_hash")),
        sorted((key, bytes(xml)) for key, xml in Content.objects.filter(entry__in=present).values_list("entry", "xml")),
        sorted(of_reading.values_list("kind", "line", "text", "action")),
        list(OrganisationClaims.objects.values_list("claims", flat=True)),
    )


def test_only_the_first_and_the_changed_activities_are_parsed(index, parsed):
    index({"p/d": iati(*map(activity, "ABCDE"))})
    parsed.clear()
    changed = iati(*map(activity, "AB"), activity("C", title="Pumps"), activity("E"), generated="2022-02-02")
    assert index({"p/d": changed})["written"]["activity"] == 1
    assert parsed == ["A", "C"]
    assert identifiers() == ["A", "B", "C", "E"]
    assert identifiers("pumps") == ["C"]


def test_a_namespace_is_reported_while_any_activity_declares_it(index, parsed):
    declaring = [activity(name, '<x:note xmlns:x="urn:x"/>') for name in "BCD"]
    index({"p/d": iati(activity("A"), *declaring)})
    parsed.clear()
    index({"p/d": iati(activity("A"), *declaring[1:])})
    assert parsed == ["A", "C"]
    assert Problem.objects.get(kind="extension").text == "urn:x"


def test_the_same_bytes_are_read_again_in_another_encoding(index):
    content = iati(activity("A"), activity("B", title="é"))
    index({"p/d": content})
    index({"p/d": content.replace(b"UTF-8", b"ISO-8859-1")})
    assert values("activity", "title_narrative", "iati_identifier:B") == [["Ã©"]]


def test_a_fault_after_skimmed_activities_is_reported_at_its_own_lines(index):
    index({"p/d": iati(*map(activity, "ABC"))})
    [refused] = index({"p/d": iati(*map(activity, "ABC"), activity("D", "<sector>"))})["refused"]
    assert "sector line 25 and iati-activity (line 26)" in refused["reason"]
    assert identifiers() == ["A", "B", "C"]


def test_a_passage_that_is_too_long_to_hold_is_parsed(index, parsed, monkeypatch):
    monkeypatch.setattr(skimming, "LONGEST_PASSAGE_BYTES", 1000)
    activities = [activity("A"), activity("B", title="Wells " * 30_000), activity("C")]
    index({"p/d": iati(*activities)})
    parsed.clear()
    index({"p/d": iati(*activities, activity("D"))})
    assert parsed == ["A", "B", "D"]


def test_any_edit_leaves_the_ledger_as_a_whole_reading_does(index):
    chance = random.Random(1)
    parts = list(PARTS)
    index({"p/d": iati(*parts)})
    dataset = Dataset.objects.all()
    for _ in range(12):
        parts.insert(chance.randrange(len(parts)), chance.choice(PARTS))
        del parts[chance.randrange(len(parts))]
        index({"p/d": iati(*parts)})
        skimmed = ledger()
        with job() as running:
            running.reread(dataset, force=True)
        assert ledger() == skimmed


def test_a_name_is_claimed_for_as_long_as_any_activity_gives_it(index):
    def names_after(*payers):
        paid = (transaction(1, body=PAID_BY.format(payer)) for payer in payers)
        index({"p/d": iati(*(activity(f"A{number}", each) for number, each in enumerate(paid)))})
        return set(re.findall(r"Fund (\d)", OrganisationClaims.objects.get().claims))

    assert names_after(1, 1, 2, 2) == {"1", "2"}
    assert names_after(3, 1, 2, 2) == {"1", "2", "3"}
    assert names_after(3, 3, 2, 2) == {"2", "3"}
