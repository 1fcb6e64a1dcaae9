import pytest
from django.core.management import call_command
from django.test import override_settings

from harness.feed import iati_feed
from tests.direct_indexing.support import index_paths, write

# SDR per unit: in March 2020, 1 EUR = 1.25 USD = 1 GBP = 125 JPY.
RATES = """month,currency,sdr_per_unit,problem
2020-03,USD,0.8,
2020-03,EUR,1.0,
2020-03,GBP,1.0,
2020-03,JPY,0.008,
2020-03,KES,0.008,
2020-04,USD,0.8,
2020-04,EUR,1.2,
2020-04,GBP,1.0,
"""


@pytest.fixture
def index(solr, tmp_path):
    """Writes files, given by `publisher/name`, and indexes them."""
    return lambda files: index_paths(*write(tmp_path, files))


@pytest.fixture
def rates(solr, tmp_path):
    path = tmp_path / "rates.csv"
    path.write_text(RATES)
    call_command("import_rates", path, stdout=open(tmp_path / "rates.log", "w"))  # noqa: SIM115
    return path


@pytest.fixture
def feed(solr):
    with iati_feed() as served, override_settings(**served.settings):
        yield served
