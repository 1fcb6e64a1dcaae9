"""What release 0.2.0 stored of rates, HDX datasets and references opens whole, on both databases."""

import json

import pytest

from harness.site import Site

# Fills the tables as they were in 0.2.0, migrates, and prints what today's code makes of them.
SCRIPT = """
import json
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.forms.models import model_to_dict

released = [
    ("legacy_currency_convert", "0001_initial"), ("hdx_adapter", "0001_initial"), ("reference_pipeline", "0002_pipeline")
]
old = MigrationExecutor(connection).migrate(released).apps

def add(model, **values):
    return old.get_model(model).objects.create(**values)

add("legacy_currency_convert.Revision", id=1, stamp="before", newest_month="2020-03")
for code in ("USD", "KES"):
    add("legacy_currency_convert.Currency", code=code)
rates = [
    add("legacy_currency_convert.MonthlyAverage", currency_id=code, month="2020-03", source=source, value=value, pinned=pin)
    for code, source, value, pin in
    [("USD", "imf-average", 0.8, False), ("KES", "imf-average", 0.008, False), ("KES", "imf-month-end", 0.02, True)]
]
dataset = add(
    "hdx_adapter.Dataset", id="d-1", package_name="wells", status="published", tags=["wash", "HDX API"],
    metadata={"name": "Wells"}, revision=2, indexed_revision=2, sent_revision=2, sent={"tags": "a", "status": "b"},
)
run = add(
    "reference_pipeline.History", source=add("reference_pipeline.Source", filename="a.raw"), total=4, answered=4, resolved=2
)
answers = [("2011JInvA..12..101A", ""), ("None", ""), ("", "Exception: status_code 503"), ("", "Hypotheses exhausted")]
for item, (bibcode, reason) in enumerate(answers, 1):
    add(
        "reference_pipeline.Resolved", history=run, source=run.source, item=item, bibcode=bibcode,
        state="resolved" if bibcode else "unresolved", evidence={"resolver": "ADS", "reason": reason},
    )

executor = MigrationExecutor(connection)
executor.migrate([leaf for leaf in executor.loader.graph.leaf_nodes() if leaf[0] in dict(released)])

from hdx_adapter.models import Dataset
from legacy_currency_convert.models import MonthlyAverage
from legacy_currency_convert.converting.rates import load_table, rates_version
from reference_pipeline.models.pipeline import History, Resolved

def changed(before, model):
    after = model_to_dict(model.objects.get(pk=before.pk))
    return [name for name, value in model_to_dict(before).items() if after[name] != value]

print(json.dumps({
    "changed in rates": [name for rate in rates for name in changed(rate, MonthlyAverage)],
    "shilling": load_table().quote("KES", "USD", "2020-03").rate,
    "converts again": not rates_version().startswith("before"),
    "changed in the dataset": changed(dataset, Dataset),
    "tags": Dataset.objects.get().all_tags,
    "references": list(Resolved.objects.order_by("item").values_list("state", "bibcode")),
    "run": History.objects.values_list("answered", "resolved").get(),
}))
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_the_stored_rows_open(database, request, tmp_path):
    settings = {"DATABASE_URL": request.getfixturevalue("postgres").new_database()} if database == "postgres" else {}
    assert json.loads(Site(tmp_path, **settings).python(SCRIPT)) == {
        "changed in rates": [],
        "shilling": 0.02,
        "converts again": True,
        "changed in the dataset": ["sent_revision", "sent"],
        "tags": ["wash", "HDX API"],
        "references": [["resolved", "2011JInvA..12..101A"], ["queued", ""], ["queued", ""], ["unresolved", ""]],
        "run": [2, 1],
    }
