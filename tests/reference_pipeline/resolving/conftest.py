import pytest

from harness import ROOT
from reference_pipeline.catalogue import loading


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "references" / "catalogue.jsonl"


@pytest.fixture(scope="module")
def catalogue(reset, example):
    """The example catalogue, for modules that do not change it."""
    reset()
    assert not loading.load([example]).problems
