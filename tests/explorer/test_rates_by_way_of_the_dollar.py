"""The ECB has Swedish kronor and no shillings. The stored rates have shillings, at 100 to the dollar, and no kronor."""

import io

import pytest
from django.core.management import call_command

from tests.direct_indexing.support import activity, iati, index_paths, totals, transaction, write
from tests.explorer.pages import section, visit


def test_an_activitys_transactions_and_chain_agree_with_its_total(solr, client, tmp_path):
    (tmp_path / "rates.csv").write_text("month,currency,sdr_per_unit\n2020-03,USD,0.8\n2020-03,KES,0.008\n")
    call_command("import_rates", tmp_path / "rates.csv", stdout=io.StringIO())
    payment = transaction(1000, day="2020-03-15", currency="SEK", body='<receiver-org ref="XM-R"/>')
    index_paths(*write(tmp_path, {"agency/main": iati(activity("XM-T-1", payment))}))

    shillings = totals(currency="KES")["total"]
    assert shillings == pytest.approx(100 * totals()["total"], rel=1e-3) and shillings > 0
    assert f"1,000.00 SEK {shillings:,.2f}" in section(visit("/activity/XM-T-1", currency="KES"), "transactions")
    [link] = client.get("/api/v2/chain", {"id": "XM-T-1", "currency": "KES"}).json()["links"]
    assert link["payer_reports"]["paid"] == pytest.approx(shillings, abs=0.01)
