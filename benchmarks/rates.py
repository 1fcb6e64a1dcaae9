"""Every command, task and page of the exchange rates, with a few rates and with a whole history of invented ones."""

import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pycountry

from benchmarks import Figure, peak_megabytes, seconds
from benchmarks._clients import logged_in, visit
from harness.servers import Reply, web_service
from harness.site import Site, site_on
from legacy_currency_convert import months

# Countries and months.
SIZES = {"small": (4, 12), "large": (175, 800)}
ADMIN = "/admin/legacy_currency_convert"
PAGES = {
    "/api/v2/convert": "/api/v2/convert?amount=100&from=GBP&to=USD&date=2020-03-15",
    "list of rates": f"{ADMIN}/monthlyaverage/",
    "search of rates": f"{ADMIN}/monthlyaverage/?q=GBP",
    "list of currencies": f"{ADMIN}/currency/",
    "coverage page": f"{ADMIN}/currency/coverage/",
    "chart page": f"{ADMIN}/currency/GBP/chart/?years=all",
}
_TIMED = """
import time
from legacy_currency_convert import tasks
from legacy_currency_convert.converting import rates
started = time.perf_counter()
{}
print(time.perf_counter() - started)
"""
_LOAD_TABLE = "table = rates.load_table(); [table.quote(code, 'USD', '2020-03') for code in ('GBP', 'JPY', 'CHF')]"


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    for size, (countries, length) in SIZES.items():
        history = [months.shifted(months.month_of(months.today()), -back) for back in range(1, length + 1)]
        table = scratch / f"{size}.csv"
        table.write_text(_csv(countries, history))
        with web_service() as imf:
            imf.routes = {"/sdmx": Reply(_sdmx(countries, history)), "/tsv": Reply(_page(history[0]))}
            sources = {"IMF_SDMX_URL": f"{imf.url}/sdmx", "IMF_TSV_URL": f"{imf.url}/tsv", "IMF_PAUSE_SECONDS": "0"}
            with site_on(solr_url, scratch / size, **sources) as site:
                site.run("migrate")
                for figure in _measure(site, table):
                    yield figure._replace(name=f"{countries * length:,} rates, {figure.name}")


def _measure(site: Site, table: Path) -> Iterator[Figure]:
    def timed(code: str) -> float:
        return float(site.python(_TIMED.format(code)))

    start_up = _median(partial(site.run, "convert", 1, "USD", "USD", "2020-03"), 3)
    yield Figure("start-up of a command", start_up, "s")
    yield Figure("first quotes, before any is stored", timed(_LOAD_TABLE) * 1000, "ms", "50 or less")
    yield Figure("import_rates", seconds(partial(site.run, "import_rates", table)), "s")
    yield Figure("import_rates, unchanged", seconds(partial(site.run, "import_rates", table)), "s")
    yield Figure("import_rates, peak memory", peak_megabytes(site, "import_rates", table), "MB", "300 or less")
    yield Figure("first quotes", timed(_LOAD_TABLE) * 1000, "ms", "50 or less")
    convert = _median(partial(site.run, "convert", 100, "GBP", "USD", "2020-03-15"), 3)
    yield Figure("convert", convert / start_up, "x start-up", "1.2 or less")
    yield Figure("dump_rates", seconds(partial(site.run, "dump_rates")), "s")
    yield Figure("dump task", timed("tasks.dump_exchange_rates()"), "s")
    with site.web() as url, logged_in(site) as session:
        for name, path in PAGES.items():
            get = partial(visit, session, url + path)
            yield Figure(f"{name}, first request", seconds(get) * 1000, "ms")
            yield Figure(name, _median(get, 9) * 1000, "ms")
    yield Figure("update_rates, whole history", seconds(partial(site.run, "update_rates")), "s")
    yield Figure("update task, whole history unchanged", timed("tasks.update_exchange_rates()"), "s")


def _median(work: Callable[[], object], rounds: int) -> float:
    return statistics.median(seconds(work) for _ in range(rounds))


def _csv(count: int, history: list[str]) -> str:
    codes = list(dict.fromkeys(["USD", "GBP", "JPY", "CHF", *(each.alpha_3 for each in pycountry.currencies)]))
    rows = (
        f"{month},{code},{0.7 / position + back / 1e4}\n"
        for position, code in enumerate(codes[:count], 1)
        for back, month in enumerate(history)
    )
    return "month,currency,sdr_per_unit\n" + "".join(rows)


def _sdmx(count: int, history: list[str]) -> bytes:
    areas = list(dict.fromkeys(["USA", "GBR", "JPN", "CHE", *(each.alpha_3 for each in pycountry.countries)]))[:count]
    keys = {"COUNTRY": areas, "INDICATOR": ["XDC_XDR"], "TYPE_OF_TRANSFORMATION": ["PA_RT"], "FREQUENCY": ["M"]}
    structure = {
        "series": [{"id": name, "values": [{"id": each} for each in values]} for name, values in keys.items()],
        "observation": [{"values": [{"value": month} for month in history]}],
    }
    series = {
        f"{position}:0:0:0": {
            "observations": {back: [str(1.4 + position + back / 1e4)] for back in range(len(history))}
        }
        for position in range(count)
    }
    return json.dumps({"data": {"dataSets": [{"series": series}], "structures": [{"dimensions": structure}]}}).encode()


def _page(month: str) -> bytes:
    days = "".join(f"\t{month}-{day:02}" for day in range(1, 29))
    figures = "\t0.7" * 28
    return f"SDRs per Currency unit\nCurrency{days}\nU.S. dollar{figures}\n\nNotes:\n".encode()
