"""The shared cases of wrapped DOIs and of entries with several works, from file to stored link."""

import io
import json

from django.core.management import call_command

from reference_pipeline.pipeline import delivery

CASES = {
    "refs-doi-wrapped.raw": list(enumerate(5 * ["chapter"] + ["doi-dot", "doi-dot", "sici", "range"], 1)),
    "refs-two-works.raw": [(1, "two-a"), (1, "two-b"), (2, "range"), (2, "doi-dot")],
}


def references(*arguments):
    output = io.StringIO()
    call_command("references", *map(str, arguments), stdout=output)
    return output.getvalue()


def test_each_entry_gets_its_links(reset, shared, monkeypatch):
    folder = shared / "references" / "cases"
    monkeypatch.setattr(delivery, "workers_are_up", lambda: False)
    reset()
    references("load", folder / "catalogue.jsonl")
    for name, expected in CASES.items():
        references("RESOLVE", "-s", folder / name)
        rows = json.loads(references("STATS", "-s", folder / name, "--json"))
        assert [(row["item"], row["bibcode"]) for row in rows] == expected
