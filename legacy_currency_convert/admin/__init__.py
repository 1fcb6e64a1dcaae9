"""The admin's lists of rates, currencies and countries' defaults, with the charts and the GDP deflator."""

from legacy_currency_convert.admin import countries, model_admins, prices  # noqa: F401 (importing them registers the models)
