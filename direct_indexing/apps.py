from typing import Any

from django.apps import AppConfig

from legacy_currency_convert.signals import rates_changed


def _on_rates_changed(in_background: bool, **details: Any) -> None:
    # Imported here so that commands which change no rates do not load the indexer.
    from direct_indexing.jobs.reconverting import reconvert

    reconvert(in_background)


class DirectIndexingConfig(AppConfig):
    name = "direct_indexing"
    verbose_name = "IATI data"

    def ready(self) -> None:
        rates_changed.connect(_on_rates_changed)
