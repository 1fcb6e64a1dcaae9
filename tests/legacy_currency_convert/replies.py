"""Invented rates, in the forms that the IMF and operators write."""

import json

from legacy_currency_convert import months

RUNNING = months.month_of(months.today())
AVERAGES = "month,currency,sdr_per_unit,problem\n2020-03,USD,0.8,\n2020-03,EUR,0.88,\n2020-03,KES,0.008,\n"
MONTH_ENDS = "month,currency,units_per_usd\n2020-03,KES,125\n2020-04,KES,128\n2020-04,XDR,0.75\n"


def sdmx_json(figures, indicator="XDC_XDR", kind="PA_RT"):
    """From figures by country and month."""
    periods = sorted({month for series in figures.values() for month in series})
    keys = {"COUNTRY": figures, "INDICATOR": [indicator], "TYPE_OF_TRANSFORMATION": [kind], "FREQUENCY": ["M"]}
    dimensions = {
        "series": [{"id": name, "values": [{"id": value} for value in values]} for name, values in keys.items()],
        "observation": [{"id": "TIME_PERIOD", "values": [{"value": month.replace("-", "-M")} for month in periods]}],
    }
    series = {
        f"{position}:0:0:0": {"observations": {str(periods.index(month)): [value] for month, value in each.items()}}
        for position, each in enumerate(figures.values())
    }
    data_set = {"structure": 0, "series": series} if series else {"structure": 0}
    return json.dumps({"data": {"dataSets": [data_set], "structures": [{"dimensions": dimensions}]}}).encode()


def page(month, figures, days=None, title="SDRs per Currency unit"):
    """A TSV page. A currency's figures are one for each day; by default the month's first and last."""
    end = months.last_day(month)
    dates = [end.replace(day=day).strftime("%B %d, %Y") for day in days or (1, end.day)]
    rows = [f"{title} for {end:%B %Y}", "\t".join(["Currency", *dates])]
    rows += ["\t".join([name, *map(str, values)]) for name, values in figures.items()]
    return "\r\n".join([*rows, "", "Notes:", "Invented."]).encode()


def report(title, days):
    """From figures by day and currency."""
    body = "".join(
        f'<EFFECTIVE_DATE VALUE="{day}">'
        + "".join(f'<RATE_VALUE ISO_CHAR_CODE="{code}">{value}</RATE_VALUE>' for code, value in rates.items())
        + "</EFFECTIVE_DATE>"
        for day, rates in days.items()
    )
    return f"<EXCHANGE_RATE_REPORT><ReportName>{title}</ReportName>{body}</EXCHANGE_RATE_REPORT>".encode()
