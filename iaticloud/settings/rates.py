"""Settings of legacy_currency_convert."""
