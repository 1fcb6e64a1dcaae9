from harness import ROOT


def test_the_example_is_indexed_and_found(here, solr):
    summary = here.json("index", ROOT / "examples" / "iati")
    assert summary["cores"]["activity"] == 8
    assert summary["problems"] == {}
    reply = here.json("query", "activity", "q=santé AND recipient-country.code:SN&fl=iati_identifier,sector.code")
    assert reply["response"]["docs"] == [{"iati_identifier": "XM-EXAMPLE-1-HEALTH", "sector.code": ["12220"]}]
