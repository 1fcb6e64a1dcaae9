import io
from datetime import UTC, datetime

import pytest

from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.validation.engine import validate
from direct_indexing.validation.lists import ORG_ID_PREFIXES, PUBLISHER_IDS, Lists

NOW = datetime(2025, 6, 1, tzinfo=UTC).timestamp()
LISTS = Lists(
    CLOSED_LISTS
    | {
        "Country": ["KE", "UG"],
        "Currency": ["USD"],
        "Language": ["en", "fr"],
        "Sector": ["11110", "14030"],
        "SectorCategory": ["111"],
        "BudgetIdentifier": ["1.1.1"],
        ORG_ID_PREFIXES: ["XM-DAC"],
        PUBLISHER_IDS: ["44000", "A/B"],
    }
)


@pytest.fixture
def checked():
    """Validates text or bytes on a fixed day, with a few short lists, and with one activity in the index."""

    def check(xml, lists=LISTS):
        content = xml.encode() if isinstance(xml, str) else xml
        return validate(io.BytesIO(content), lists, {"XM-DAC-2-INDEXED"}.intersection, NOW)

    return check
