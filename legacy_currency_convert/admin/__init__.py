"""The admin's lists of rates and currencies, with the chart and the coverage page."""

from legacy_currency_convert.admin import model_admins  # noqa: F401 (importing it registers the models)
