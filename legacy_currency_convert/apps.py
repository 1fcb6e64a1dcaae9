from django.apps import AppConfig


class LegacyCurrencyConvertConfig(AppConfig):
    name = "legacy_currency_convert"
    verbose_name = "Legacy currency convert"
