import pytest

from harness.servers import free_port
from iaticloud.search import get_solr
from tests.direct_indexing.support import activity, iati, index_paths, transaction, write
from tests.explorer.pages import figure, listed, section, text, visit


def test_an_empty_index_says_what_to_run(solr, tmp_path, monkeypatch):
    assert "run.py index examples/iati" in section(visit(), "content")
    index_paths(*write(tmp_path, {"p/a": iati(activity("XM-1"))}))
    assert "1 activity" in section(visit(), "activities")
    monkeypatch.setattr(solr, "prefix", f"{solr.prefix}never_made_")
    assert "run.py index examples/iati" in section(visit(), "content")


def test_an_address_outlives_a_move_to_another_file(solr, tmp_path):
    index_paths(*write(tmp_path, {"p/a": iati(activity("XM/1"))}))
    [address] = visit().xpath("//a[@class='title']/@href")
    index_paths(*write(tmp_path, {"p/a": iati(activity("XM-2")), "p/b": iati(activity("XM/1"))}))
    assert "p/b" in section(visit(address), "source")


@pytest.mark.parametrize("path", ["/", "/activity/XM-1", "/download/activities"])
def test_an_outage_is_a_plain_page(solr, tmp_path, monkeypatch, path):
    index_paths(*write(tmp_path, {"p/a": iati(activity("XM-1"))}))
    monkeypatch.setattr(get_solr(), "nodes", [f"http://127.0.0.1:{free_port()}/solr"])
    shown = text(visit(path, answered=503))
    assert "Search is unavailable" in shown
    assert "127.0.0.1" not in shown


def test_totals_of_a_search_before_any_core_exists(site):
    assert site.json("totals", "q=water&group_by=country")["rows"] == []


def test_a_reporter_with_a_generic_reference_is_listed_under_its_name(solr, tmp_path):
    file = iati(
        activity("XM-1", transaction(20), title="Generic", reporter='ref="XM-DAC-12000"'),
        activity("XM-2", transaction(1), title="Without", reporter='type="10"'),
        activity("XM-3", transaction(300), title="Another's", reporter='ref="XM-OTHER-1"').replace("Test", "Other"),
    )
    index_paths(*write(tmp_path, {"p/a": file}))
    page = visit(publisher="Test agency")
    assert figure(page) == 21
    assert listed(page) == [("Generic", 20), ("Without", 1)]
    assert "2 activities" in section(page, "activities")
    assert not page.xpath("//option[@value='XM-DAC-12000']")
