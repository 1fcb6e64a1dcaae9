import pytest

from direct_indexing.quality import validating
from tests.direct_indexing.support import activity, budget, iati, index_paths, related, transaction, write

PLACE = '<recipient-country code="KE"/>'
SECTOR = '<sector code="14030"/>'
BOTH = PLACE + SECTOR

FILES = {
    "wells/main": iati(
        activity("XM-T-FINE", BOTH + related("xm-t-other", 3) + transaction(7)),
        activity("XM-T-NOWHERE", SECTOR + transaction(500) + transaction(9000, kind=2)),
        activity("XM-T-NOWHERE-2", SECTOR + transaction(100, kind=4)),
        activity("XM-T-NOTHING", PLACE + transaction(40)),
        activity("XM-T-NEVER", BOTH + transaction(30, day="", value_date=None)),
        activity("XM-T-RATE", BOTH + transaction(50, currency="GHC")),
        activity("XM-T-DOUBT", BOTH + budget(10) + transaction(20_000_000)),
        activity("XM-T-LINK", BOTH + related("XM-T-&lt;b&gt;GONE", 1) + transaction(800)),
        activity("XM-T-SHARED", BOTH + transaction(3)),
    ),
    "wells/broken": b"<iati-activities><iati-activity>",
    "wells-two/theirs": iati(
        activity("XM-T-OTHER", transaction(1_000)), activity("XM-T-SHARED", BOTH + transaction(4), updated="2022-01-01")
    ),
}


@pytest.fixture(scope="module")
def validated(reset, tmp_path_factory):
    """The files, indexed and validated."""
    reset()
    index_paths(*write(tmp_path_factory.mktemp("quality"), FILES))
    validating.validate_now(validating.unvalidated())
