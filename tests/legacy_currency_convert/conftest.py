import pytest
from django.db import connection

from legacy_currency_convert.jobs.importing import import_files
from legacy_currency_convert.signals import rates_changed


@pytest.fixture(autouse=True)
def no_live_sources(monkeypatch):
    from django.conf import settings

    for name in ("IMF_SDMX_URL", "IMF_TSV_URL", "WORLD_BANK_DEFLATOR_URL"):
        monkeypatch.setenv(name, "")
        monkeypatch.setattr(settings, name, "")
    monkeypatch.setattr(settings, "IMF_PAUSE_SECONDS", 0)


@pytest.fixture
def announced(db, monkeypatch):
    """The `in_background` of each signal sent, in place of the indexer's response to it."""
    heard = []

    def listen(in_background, **_):
        assert not connection.in_atomic_block
        heard.append(in_background)

    monkeypatch.setattr(rates_changed, "receivers", [])
    rates_changed.connect(listen, weak=False)
    return heard


@pytest.fixture
def load(announced, tmp_path):
    """Imports each text as a file."""

    def import_texts(*texts):
        paths = [tmp_path / f"rates{number}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_files(paths)[0]

    return import_texts
