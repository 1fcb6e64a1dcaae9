"""The copies with which the benchmark `full_size` multiplies real files."""

from lxml import etree

from benchmarks._copies import copy_of, pattern_of
from harness import ROOT

PAYER, RECEIVER = (
    (ROOT / "examples" / "iati" / name).read_bytes()
    for name in ("example-water-trust/trust-activities.xml", "example-well-diggers/diggers-activities.xml")
)


def found(xml, number, path):
    return set(etree.fromstring(copy_of(pattern_of(xml), number)).xpath(path))


def test_the_first_copy_is_the_original():
    assert copy_of(pattern_of(PAYER), 0) == PAYER


def test_a_copy_has_links_organisations_and_amounts_of_its_own_that_agree_across_its_files():
    for of_payer, of_receiver in (
        ("//@receiver-activity-id", "//iati-identifier/text()"),
        ("//receiver-org/@ref", "//reporting-org/@ref"),
        ("//receiver-org/narrative/text()", "//reporting-org/narrative/text()"),
        ("//transaction[receiver-org]/value/text()", "//transaction[provider-org]/value/text()"),
    ):
        assert found(PAYER, 7, of_payer) == found(RECEIVER, 7, of_receiver)
        assert found(PAYER, 7, of_payer).isdisjoint(found(PAYER, 8, of_payer) | found(PAYER, 0, of_payer))
