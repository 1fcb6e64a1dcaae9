import io
import json
import shutil

import pytest
from django.core.management import call_command

from tests.reference_pipeline.pipeline.example import CATALOGUE, SOURCE


@pytest.fixture(scope="module")
def catalogue(reset):
    reset()
    call_command("references", "load", str(CATALOGUE), stdout=io.StringIO())


@pytest.fixture
def references(catalogue, monkeypatch):
    """Runs `references ... --json` in this process, with the example catalogue and no source read yet."""
    from reference_pipeline.models.pipeline import Source
    from reference_pipeline.pipeline import delivery

    Source.objects.all().delete()
    # A worker of another test may have left its heartbeat in the shared Redis.
    monkeypatch.setattr(delivery, "workers_are_up", lambda: False)

    def run(*arguments, as_json=True):
        output = io.StringIO()
        call_command("references", *map(str, arguments), *["--json"] * as_json, stdout=output)
        return json.loads(output.getvalue()) if as_json else output.getvalue()

    return run


@pytest.fixture
def source(tmp_path):
    """The example file, in a tree of sources."""
    folder = tmp_path / "sources" / "JInvA" / "25"
    folder.mkdir(parents=True)
    return shutil.copy(SOURCE, folder) and folder / SOURCE.name
