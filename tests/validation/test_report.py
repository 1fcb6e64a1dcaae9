"""Where findings are said to be, and the report's forms."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from direct_indexing.validation import schema
from tests.validation.samples import activities, activity, transaction

BAD_COUNTRY = '<recipient-country\n  percentage="100"\n  code="ZZ"\n/>'
DISTRACTIONS = [
    "\n",
    "<!-- <recipient-country code='KE'/>\n<iati-activity> -->",
    "<?note <recipient-country ?>",
    "\n" * 70_000,
]


def line_with(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_line_is_the_attributes_own_however_the_file_was_saved(checked, encoding, line_end):
    xml = activities(activity(identifier="XM-DAC-1-é"), activity(place=BAD_COUNTRY))
    [finding] = checked(xml.replace("\n", line_end).encode(encoding)).findings
    assert (finding.line, finding.value, finding.identifier) == (line_with(xml, 'code="ZZ"'), "ZZ", "XM-DAC-1-A")


def test_lines_stay_true_among_comments_and_far_into_a_file(checked):
    @settings(max_examples=25)
    @given(st.lists(st.sampled_from(DISTRACTIONS), min_size=3, max_size=3), st.sampled_from([1, 2, 2500]))
    def holds(noise, copies):
        quoting = activity(identifier="XM-DAC-1-Q").replace("Deep ones", "<![CDATA[<iati-activity >\n]]>")
        padding = [activity(noise[0] + transaction() * copies, identifier="XM-DAC-1-P"), quoting, noise[1]]
        xml = activities(*padding, activity(transaction(day="soon"), place=noise[2] + BAD_COUNTRY))
        assert [finding.line for finding in checked(xml).findings] == [line_with(xml, "soon"), line_with(xml, '"ZZ"')]

    holds()


def test_one_schema_finding_has_every_line_with_the_fault(checked):
    xml = activities(activity("\n".join([transaction(day="x"), transaction(), transaction(day="x")])))
    [entry] = checked(xml).official(group=False)["errors"]
    assert entry["context"] == [{"text": "At line: 12"}, {"text": "At line: 14"}]


def test_the_official_forms(checked):
    faulty = activity(transaction() + transaction(day="2030-01-01"), identifier="XM-DAC-1-B", place=BAD_COUNTRY)
    report = checked(activities(activity("<note/>"), faulty))
    official = report.official(meta=True)
    assert official["summary"] == {"critical": 1, "error": 1, "warning": 0, "advisory": 0}
    assert [record["valid"] for record in official["iati-activities"]] == [False, True]
    record = official["errors"][1]
    assert (record["identifier"], record["title"]) == ("XM-DAC-1-B", "Wells")
    assert [category["category"] for category in record["errors"]] == ["geo", "financial"]
    [code], [extra] = (category["errors"] for category in record["errors"])
    assert (code["codelist"], code["value"], code["line"], "extra" in code) == ("Country", "ZZ", 24, False)
    assert (extra["id"], extra["extra"]) == ("11.2.1", True)
    flat = report.official(group=False, details=True)["errors"]
    assert [entry["category"] for entry in flat] == ["schema", "geo", "financial"]
    assert flat[1]["details"] == {"xpath": "/iati-activities/iati-activity/recipient-country/@code"}
    assert flat[2]["details"]["ruleName"] == "dateOrder"


def test_a_message_is_one_line_that_shows_what_cannot_be_seen(checked):
    [finding] = checked(activities(activity(identifier="XM-DAC-1-{A}\xa0\n"))).findings
    assert '"XM-DAC-1-{A}\\u00a0\\n"' in finding.message


def test_a_very_large_record_gets_the_same_schema_findings(checked):
    def messages(copies):
        later = transaction(day="x") + transaction() * copies + "<transaction/><note/>" + transaction(day="unseen")
        return sorted((finding.message, finding.line) for finding in checked(activities(activity(later))).findings)

    assert len(messages(1)) == 5
    assert messages(3500) == messages(1)


def test_errors_under_one_nested_element_are_found_a_few_at_a_time(checked, monkeypatch):
    """libxml2 takes quadratic time over many errors among siblings."""
    at_once, errors_in = [], schema._errors_in

    def counted(top, against):
        errors = errors_in(top, against)
        at_once.append(len(errors))
        return errors

    monkeypatch.setattr(schema, "_errors_in", counted)
    title = "<title><narrative>Wells</narrative></title>"
    indicators = f'<indicator measure="1" ascending="up">{title}</indicator>\n' * 3500
    text = activities(activity(f'<result type="1" colour="red">{title}{indicators}</result>'))
    found = {finding.message: finding for finding in checked(text).findings if finding.id == "0.3.1"}
    assert len(found) == 2 and "Version 2.03 has no @colour on <result>." in found
    first = line_with(text, "<indicator")
    lines = [place.line for place in found['The @ascending of <indicator> cannot be "up".'].places]
    assert lines == list(range(first, first + 3500))
    assert max(at_once) == 1


@pytest.mark.parametrize("name", ["long" * 200, "é" * 700, "a" + "é" * 700, "x:" + "é" * 700, "x:a" + "é" * 700])
def test_a_misplaced_element_with_a_very_long_name_is_found(checked, name):
    text = activities(activity(place=f'<{name} xmlns:x="urn:x"/><recipient-country code="KE"/>'))
    lines = [finding.line for finding in checked(text).findings if finding.id == "0.3.1"]
    assert lines == [line_with(text, name)]
