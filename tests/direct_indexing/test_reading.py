import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from direct_indexing.documents import columns
from direct_indexing.reading.files import UnreadableFile
from direct_indexing.reading.records import LINE, group
from direct_indexing.standard.nodes import Form, Repeats
from direct_indexing.standard.tree import ACTIVITY
from tests.direct_indexing.support import activity, iati, read, transaction

CLEAN = iati(activity("XM-T-1", transaction(10), title="Santé"))
TEXT = CLEAN.decode()


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN,
        b"\r\n \n" + CLEAN,
        b"\xef\xbb\xbf\n" + CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        TEXT.encode("utf-16"),
        ("\n" + TEXT.replace("UTF-8", "UTF-16")).encode("utf-16"),
        ("\ufeff\n" + TEXT).encode("utf-16-be"),
        TEXT.replace("UTF-8", "UTF-16").encode(),
        TEXT.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        TEXT.replace("é", "e\u0301").encode(),
        CLEAN.replace(b"<iati-activities ", b'<iati-activities xmlns="urn:example" '),
        CLEAN.replace(b"<iati-activities ", b"<result><iati-activities ") + b"</result>",
        CLEAN.replace(b">10<", b">1<!-- ten -->0<"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert read(content) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (CLEAN[:-40], "cut short"),
        (CLEAN.replace(b"Test agency", b"R & D"), "bare &"),
        (CLEAN.replace(b"Test agency", b"R&nbsp;D"), "nbsp"),
        (TEXT.encode("latin-1"), "encoding"),
        (b"<!DOCTYPE html><html><body><p>Not found<br></body></html>", "HTML page"),
        (b"<!doctype html><meta charset=utf-8>", "HTML page"),
        (b'<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "spreadsheet"),
        (b"PK\x03\x04rest", "spreadsheet"),
        (b"name,amount\nWells,10\n", "not well-formed"),
        (b"<rss><channel/></rss>", "<rss>"),
        (iati(activity("A", "<x>" * 300 + "</x>" * 300)), "256"),
    ],
)
def test_other_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)


def test_entities_are_neither_expanded_nor_fetched(remote, tmp_path):
    (tmp_path / "secret").write_text("secret")
    for declaration in ('"expanded"', f'SYSTEM "{remote.url}/entity"', f'SYSTEM "file://{tmp_path}/secret"'):
        doctype = f"<!DOCTYPE iati-activities [<!ENTITY e {declaration}>]>\n<iati-activities "
        with pytest.raises(UnreadableFile, match="entities"):
            read(TEXT.replace("<iati-activities ", doctype).replace("Santé", "&e;").encode())
    external = TEXT.replace(
        "<iati-activities ", f'<!DOCTYPE iati-activities SYSTEM "{remote.url}/dtd"><iati-activities '
    )
    assert read(external.encode()) == read(CLEAN)
    with pytest.raises(UnreadableFile):
        read(external.replace("Santé", "a&e;b").encode())
    assert remote.requests == []


OLD = """<iati-activity xml:lang="fr" default-currency="EUR">
<iati-identifier>XM-T-1</iati-identifier>
<other-identifier owner-ref="XM-O" owner-name="Owner">007</other-identifier>
<title>Puits</title><title xml:lang="en">Wells</title>
<activity-status>Implementation</activity-status>
<activity-date type="start-actual">2012-05-01</activity-date>
<participating-org role="funding" ref="XM-F">Funder</participating-org>
<sector vocabulary="DAC" code="14030">Eau</sector><sector vocabulary="RO" code="01"/>
<location><coordinates latitude="1.5" longitude="36" precision="2"/><location-type code="PPL"/>
<gazetteer-entry gazetteer-ref="GEO">184745</gazetteer-entry><administrative country="KE" adm1="05"/></location>
<activity-website>https://example.org/wells</activity-website>
<budget type="Revised"><value>5</value></budget>
<transaction><value value-date="2012-06-01">7</value><transaction-type code="D">Décaissement</transaction-type></transaction>
<crs-add><aidtype-flag code="1" significance="1"/></crs-add>
</iati-activity>"""


@pytest.mark.parametrize("version", ["1.00", "1.05", None, "2.03"])
def test_version_1_is_upgraded_under_any_root(version):
    [(record, findings)] = read(iati(OLD, version=version))

    def first(name, field):
        return group(record, name)[0][f"{name}_{field}"]

    assert (record["title_narrative"], record["title_narrative_lang"]) == ("Puits", "fr")
    assert group(record, "title_narrative") == [{"title_narrative": "Wells", "title_narrative_lang": "en"}]
    assert record["activity_status_code"] == "2"
    assert (first("activity_date", "type"), first("activity_date", "iso_date")) == ("2", "2012-05-01T00:00:00Z")
    assert (first("participating_org", "role"), first("participating_org", "narrative")) == ("1", "Funder")
    assert (first("other_identifier", "ref"), first("other_identifier", "owner_org_narrative")) == ("007", "Owner")
    sectors = [(each["sector_vocabulary"], each["sector_code"]) for each in group(record, "sector")]
    assert sectors == [("1", "14030"), ("99", "01")]
    assert (first("location", "point_pos"), first("location", "feature_designation_code")) == ("1.5 36", "PPL")
    [location] = group(record, "location")
    assert [each["location_administrative_code"] for each in group(location, "location_administrative")] == ["KE", "05"]
    assert first("document_link", "url") == "https://example.org/wells"
    assert (first("budget", "type"), first("budget", "value_currency")) == ("2", "EUR")
    assert first("transaction", "transaction_type_code") == "3"
    assert first("crs_add_other_flags", "code") == "1"
    assert any(finding.kind == "old code" for finding in findings) == (version == "2.03")


def test_a_bad_value_costs_only_itself_and_is_reported_with_its_line():
    body = transaction("#REF!", day="2017-13-31", value_date="2017-06-30") + transaction(5, currency="eur")
    [(record, findings)] = read(iati(activity("A", body)))
    bad, good = group(record, "transaction")
    assert bad.keys() - {LINE} == {
        f"transaction_{name}" for name in ("transaction_type_code", "value_currency", "value_value_date")
    }
    assert (good["transaction_value"], good["transaction_value_currency"]) == (5, "EUR")
    assert [(each.kind, each.line, each.field, each.text) for each in findings] == [
        ("bad date", 7, "transaction.transaction-date.iso-date", "2017-13-31"),
        ("bad number", 7, "transaction.value", "#REF!"),
        ("letter case", 8, "transaction.value.currency", "eur"),
    ]


def test_lines_are_right_in_long_files():
    [_, (_, [finding])] = read(iati(activity("A", "\n" * 70_000), activity("B", '<sector code="1" percentage="x"/>')))
    assert finding.line == 70_013


def test_a_repeated_element_keeps_the_first_and_reports_the_other():
    twice = '<activity-status code="2"/><activity-status code="2"/><activity-status code="4"/>'
    [(record, findings)] = read(iati(activity("A", twice + transaction(1, body="<value>2</value>"))))
    assert (record["activity_status_code"], group(record, "transaction")[0]["transaction_value"]) == ("2", 1)
    assert [each.text for each in findings] == ['<activity-status code="4"/>', "<value>2</value>"]


SAMPLES = {
    **dict.fromkeys((Form.AMOUNT, Form.PERCENTAGE, Form.INTEGER), ("0", "7", "bad")),
    **dict.fromkeys((Form.DATE, Form.MOMENT), ("2020-01-01", "2021-06-30", "")),
    Form.BOOLEAN: ("0", "1", ""),
}


def element(node, random):
    chosen = {value.name: random.choice(SAMPLES.get(value.form, ("1", "2", ""))) for value in node.values}
    text = chosen.pop("", "")
    attributes = "".join(f' {name}="{value}"' for name, value in chosen.items() if random.random() < 0.7)
    most = {Repeats.NO: (0, 1, 1)}
    children = (
        element(child, random)
        for child in node.children
        for _ in range(random.choice(most.get(child.repeats, (0, 0, 1, 3))))
    )
    return f"<{node.tag}{attributes}>{text}{''.join(children)}</{node.tag}>"


def declared_only(record):
    return {
        name: {key: list(map(declared_only, members)) for key, members in value.items()} if name == "_" else value
        for name, value in record.items()
        if name != LINE and not name.endswith("_quarter")
    }


@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_any_activity_survives_being_flattened_for_solr(random):
    [(record, _)] = read(iati(element(ACTIVITY, random)))
    document, lists, layout = columns.to_columns(record)
    columns.pack(lists, document, layout, summed={"budget_value", "transaction_value"})
    assert all(None not in value for value in document.values() if isinstance(value, list))
    columns.unpack(document, layout)
    assert columns.to_record(ACTIVITY, document, layout) == declared_only(record)
