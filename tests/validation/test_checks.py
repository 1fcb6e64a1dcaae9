"""Each check, on a clean file with one thing changed. A plus marks an extra."""

import pytest

from direct_indexing.validation.lists import Lists
from tests.validation.samples import (
    EDUCATION,
    KENYA,
    START,
    activities,
    activity,
    ids,
    organisations,
    period,
    shared_among,
    transaction,
    value,
)

TITLE = "<title><narrative>T</narrative></title>"
REFERENCE = '<reference vocabulary="99" code="1"/>'


def sectors(*percentages, vocabulary=None):
    return shared_among("sector", *percentages, code="11110", vocabulary=vocabulary)


def countries(*percentages):
    return shared_among("recipient-country", *percentages, code="KE")


def regions(*percentages, vocabulary="1"):
    return shared_among("recipient-region", *percentages, code="298", vocabulary=vocabulary)


def items(*percentages, code="1.1.1", vocabulary="1"):
    listed = shared_among("budget-item", *percentages, code=code)
    return f'<country-budget-items vocabulary="{vocabulary}">{listed}</country-budget-items>'


def dated(*days):
    return "".join(f'<activity-date type="{kind}" iso-date="{day}"/>' for kind, day in enumerate(days, 1) if day)


def budget(start, end):
    return f"<budget>{period(start, end)}{value()}</budget>"


def result(inner, measure=1, above=""):
    return f'<result type="1">{TITLE}{above}<indicator measure="{measure}">{TITLE}{inner}</indicator></result>'


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, ""),
        ({"identifier": "XM-DAC-1"}, "1.1.21 1.1.3"),
        ({"identifier": "XM-DAC-12"}, "1.1.21"),
        ({"identifier": "XM-DAC-1-A\xa0"}, "1.3.1"),
        ({"identifier": "XM-DAC-1-A/1"}, "1.3.13"),
        ({"identifier": "44000-A/1", "ref": "44000"}, ""),
        ({"identifier": "A/B-1", "ref": "A/B"}, ""),
        ({"identifier": "xm-dac-1-A", "ref": "xm-dac-1"}, "1.14.8"),
        ({"identifier": "XM-DAC-1? -A", "ref": "XM-DAC-1? "}, "1.14.1 1.14.13 1.3.13"),
        ({"dates": dated("", "", "2020-01-01")}, "6.11.1"),
        ({"dates": dated("2020-01-02", "2020-01-02", "2020-01-01", "2020-01-01")}, "11.1.2 11.1.3"),
        ({"dates": dated("2030-01-01", "2030-01-01", "2030-01-01", "2030-01-01")}, "11.1.4 11.1.5"),
        ({"sector": ""}, "6.2.2"),
        ({"sector": "", "later": transaction(EDUCATION) + transaction()}, "6.7.2"),
        ({"later": transaction(EDUCATION + KENYA)}, "3.6.2 6.6.2"),
        ({"place": ""}, "3.7.1+"),
        ({"place": "", "later": transaction(KENYA) + transaction()}, "3.7.2"),
        ({"sector": sectors(33.33333, 66.66666)}, ""),
        ({"sector": sectors(50, 49.99)}, "2.1.2"),
        ({"sector": sectors(50, None)}, "2.1.1"),
        ({"sector": sectors(50)}, "2.1.4"),
        ({"sector": sectors(150, -50)}, "12.3.1"),
        ({"sector": EDUCATION + sectors(10, 10, vocabulary=3)}, "2.1.2+"),
        ({"sector": sectors(None, vocabulary=99)}, "102.1.1 2.2.1"),
        ({"sector": EDUCATION + sectors(None, vocabulary=2)}, "9.77.1"),
        ({"place": countries(None, None)}, "3.1.1 3.1.2"),
        ({"place": countries(101)}, "12.1.1 3.1.4"),
        ({"place": countries(60) + regions(40)}, ""),
        ({"place": countries(60) + regions(30)}, "3.4.2"),
        ({"place": regions(100, None)}, "3.4.1"),
        ({"place": regions(20)}, "3.4.4"),
        ({"place": regions(10, 10, vocabulary=None)}, "3.4.2+"),
        ({"place": regions(50) + regions(50, vocabulary=None)}, ""),
        ({"place": '<recipient-country code="ke"/>'}, "9.50.1"),
        ({"place": KENYA + '<location><point srsName="x"><pos>91 0</pos></point></location>'}, "geo.1+"),
        ({"place": KENYA + '<location><point srsName="x"><pos> -1.5  179 </pos></point></location>'}, ""),
        ({"later": items(None, None)}, "7.9.1 7.9.2"),
        ({"later": items(101)}, "12.2.1 7.9.4"),
        ({"later": '<policy-marker code="1"/><policy-marker code="1" vocabulary="99"/>'}, "6.13.1 6.14.1"),
        ({"later": '<default-aid-type code="A" vocabulary="2"/>' * 2}, "107.1.1 107.1.2"),
        ({"later": transaction('<aid-type code="A" vocabulary="2"/>' * 2)}, "107.2.1 107.2.2"),
        ({"later": transaction('<aid-type code="A"/>') * 2}, ""),
        ({"later": budget("2020-01-01", "2020-12-31")}, ""),
        ({"later": budget("2020-01-01", "2021-01-01")}, "7.5.3"),
        ({"later": budget("2020-01-02Z", "2020-01-01")}, "8.6.3"),
        ({"later": budget("2020-01-02+02:00", "2020-01-01")}, "8.6.3+"),
        ({"later": budget("2020-01-01-05:00", "2020-01-01")}, ""),
        ({"later": transaction(day="2030-01-01") + transaction(valued="2030-01-01")}, "11.2.1 11.2.2+"),
        ({"later": transaction("<provider-org/><receiver-org/>")}, "6.9.1 6.9.2"),
        ({"later": transaction('<provider-org ref="a|b "/><receiver-org ref="A/B"/>')}, "1.10.1 1.10.13"),
        (
            {"later": transaction('<receiver-org ref="" receiver-activity-id=" X"/>') * 2},
            "1.5.1 " * 2 + "1000.0.5 " * 2,
        ),
        ({"later": transaction("<description><narrative/></description>")}, "4.4.1"),
        ({"later": transaction("<description><narrative> </narrative></description>")}, "4.4.1+"),
        ({"later": transaction('<description><narrative xml:lang="xx">a</narrative></description>')}, "9.95.1+"),
        ({"later": '<related-activity type="1" ref="XM-DAC-2-INDEXED"/><related-activity type="1" ref=""/>'}, ""),
        ({"later": '<related-activity type="1" ref="xm-dac-2-indexed"/>'}, "1000.0.6"),
        ({"later": result('<baseline year="2020" value="1,5"/>')}, "8.8.2"),
        ({"later": result(f'<period>{period()}<target/><actual value="-1.5"/></period>')}, "8.9.1 8.9.2"),
        ({"later": result(f'<period>{period(end="2019-01-01")}<actual value="1"/></period>', 5)}, "8.10.3 8.6.1"),
        ({"later": result(REFERENCE, above=REFERENCE) + result(REFERENCE)}, "8.11.1"),
        ({"later": '<x:own xmlns:x="urn:x" x:y="1"><x:title/></x:own>'}, ""),
        ({"later": "<x:undeclared/>"}, "0.3.1"),
    ],
)
def test_activities(checked, parts, expected):
    assert ids(checked(activities(activity(**parts)))) == expected.strip()


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ('<tag code="1" vocabulary="1"/>', ["0.3.1", "0.3.1", ""]),
        ('<humanitarian-scope type="1" vocabulary="1-2" code="1"/>', ["0.3.1", "", ""]),
        ('<capital-spend percentage="101"/>', ["", "", "12.2.1"]),
        ('<capital-spend percentage="-1"/>', ["12.2.2", "12.2.2", "12.2.1"]),
        (items(None, code="9"), ["9.14.1", "9.14.1", ""]),
        (items(None, code="9", vocabulary="2"), ["", "", ""]),
        (transaction().replace('code="3"', 'code="12"'), ["9.93.1", "9.93.1", ""]),
    ],
)
def test_versions_differ(checked, later, expected):
    found = [ids(checked(activities(activity(later), version=version))) for version in ("2.01", "2.02", "2.03")]
    assert found == expected


def test_defaults_or_each_elements_own(checked):
    bare = activity(transaction()).replace(' xml:lang="en" default-currency="USD"', "")
    assert ids(checked(activities(bare))) == "4.1.1 7.8.1"
    stated = bare.replace("<narrative", '<narrative xml:lang="fr"').replace("<value", '<value currency="USD"')
    assert ids(checked(activities(stated))) == ""


def test_an_earlier_organisation_identifier_is_a_prefix_too(checked):
    other = '<other-identifier type="B1" ref="OLD"/><activity-status'
    assert ids(checked(activities(activity(identifier="OLD-1").replace("<activity-status", other)))) == ""


def test_organisations(checked):
    def country_budget(days, *valued):
        lines = "".join(f"<budget-line>{value(day)}<narrative>L</narrative></budget-line>" for day in valued)
        return organisations(f"<recipient-country-budget>{KENYA}{days}{value()}{lines}</recipient-country-budget>")

    assert ids(checked(country_budget(period(), "2020-12-31"))) == ""
    assert ids(checked(country_budget(period(), "2019-12-31", "2021-01-01"))) == "11.3.1 11.3.1+"
    assert ids(checked(country_budget(period(end="2022-01-01")))) == "7.5.3"
    assert ids(checked(country_budget("", "2020-01-01"))) == "0.3.1 0.3.1+"
    assert ids(checked(organisations(ref="a/b "))) == "1.12.1 1.12.13 1.18.1 1.18.13 1.18.8"


def test_a_link_may_lead_to_a_later_activity(checked):
    link = '<related-activity type="2" ref="XM-DAC-1-B"/>'
    assert ids(checked(activities(activity(link), activity(identifier="XM-DAC-1-B")))) == ""


def test_each_repeated_identifier_is_named(checked):
    report = checked(activities(*(activity(identifier=f"XM-DAC-1-{letter}") for letter in "ABABA")))
    assert [(finding.value, finding.extra) for finding in report.findings] == [
        ("XM-DAC-1-B", True),
        ("XM-DAC-1-A", False),
    ]
    assert report.identifiers[2:] == ["XM-DAC-1-A(2)", "XM-DAC-1-B(2)", "XM-DAC-1-A(3)"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<title><narrative>Wells</narrative></title>", "", "<iati-activity> lacks its <title>."),
        (' role="1"', "", "<participating-org> lacks its @role."),
        (' role="1"', ' role="1" roll="1"', "Version 2.03 has no @roll on <participating-org>."),
        ("2020-01-01", "2020-02-30", 'The @iso-date of <activity-date> cannot be "2020-02-30".'),
        ('"en"', '"e n"', 'The @xml:lang of <iati-activity> cannot be "e n".'),
        (EDUCATION, EDUCATION + START, "<activity-date> is out of order in <iati-activity>."),
        (EDUCATION, EDUCATION + "<sectors/>", "Version 2.03 has no <sectors> in <iati-activity>."),
        (START, '<activity-status code="2"/>' + START, "<iati-activity> has more than one <activity-status>."),
        ("Wells", "<b>Wells</b>!", "<narrative> may hold only text."),
        ("<title>", "<title>{0}", "<title> holds loose text."),
    ],
)
def test_schema_faults_in_plain_words(checked, old, new, message):
    report = checked(activities(activity().replace(old, new)))
    assert [finding.message for finding in report.findings if finding.id == "0.3.1"] == [message]
    assert (report.valid, report.status) == (False, 422)


@pytest.mark.parametrize(
    ("xml", "expected", "status"),
    [
        ("", "0.1.1", 400),
        (activities(activity(identifier="XM-DAC-1"))[:-5], "0.1.1", 400),
        ("<html><p></html>", "0.1.1", 400),
        (activities(activity(identifier="&nbsp;")), "0.1.1", 400),
        ('<!DOCTYPE a [<!ENTITY e "x">]>' + activities(activity()), "0.1.1", 400),
        (activities(activity("<a>" * 300 + "</a>" * 300)), "0.1.1", 400),
        ("<html/>", "0.2.1", 422),
        (activities(activity(), version="1.05"), "0.6.1", 422),
        (activities(), "0.3.1", 422),
        (activities("<note/>", activity()), "0.3.1", 422),
        (activities("text", activity()), "0.3.1", 422),
        (activities(activity(), "<note/>"), "0.3.1+", 200),
        (activities(activity(), '<own xmlns="urn:x"/>', f"<!--{activity(identifier='X')}-->"), "", 200),
    ],
    ids=range(13),
)
def test_whole_files(checked, xml, expected, status):
    report = checked(xml)
    assert (ids(report), report.status) == (expected, status)


def test_checks_without_their_lists_are_skipped_and_named(checked):
    report = checked(activities(activity(identifier="a/b-1", ref="a/b", place=countries(None).lower())), Lists({}))
    skipped = {each["list"]: each["ids"] for each in report.official()["skipped"]}
    assert ids(report) == ""
    assert "9.50.1" in skipped["Country"]
    assert skipped["org_id_prefixes"] == ["1.14.8"]
    assert "1.3.13" in skipped["publisher_ids"]
