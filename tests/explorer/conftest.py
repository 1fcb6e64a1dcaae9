import io

import pytest
from django.core.management import call_command

from tests.direct_indexing.support import index_paths, write
from tests.explorer.data import FILES, RATES


@pytest.fixture(scope="module")
def indexed(reset, tmp_path_factory):
    """The folder that holds the files."""
    reset()
    folder = tmp_path_factory.mktemp("explorer")
    (folder / "rates.csv").write_text(RATES)
    call_command("import_rates", folder / "rates.csv", stdout=io.StringIO())
    index_paths(*write(folder, FILES))
    return folder
