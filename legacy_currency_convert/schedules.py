from iaticloud.schedules import Schedule

SCHEDULES = [
    Schedule(
        "Update the exchange rates",
        "legacy_currency_convert.tasks.update_exchange_rates",
        "Fetches the IMF's monthly rates. Activities whose rates changed are converted again.",
        cron="20 2 * * *",
    ),
    Schedule(
        "Update the GDP deflator",
        "legacy_currency_convert.tasks.update_prices",
        "Fetches the GDP deflator of the United States from the World Bank, for totals in constant prices.",
        cron="40 2 * * 1",
    ),
    Schedule(
        "Dump exchange rates",
        "legacy_currency_convert.tasks.dump_exchange_rates",
        "Writes the monthly averages to currency_monthlyaverage.json in the file storage.",
    ),
]
