"""The remote services and local files of the fault test: small, invented, and changed at random between jobs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from harness.feed import Feed, iati_feed
from harness.hdx import FakeHdx, invented_package
from harness.servers import Reply, Request, WebService, web_service

FEED_FILES = 14
LOCAL_FILES = 4
# Few enough that files share identifiers, and name each other's activities as parents.
IDENTIFIERS = 150
RECEIVERS = 6
PACKAGES = 30
REFERENCES_PER_FILE = 140
MONTHS = ("2020-03", "2020-04", "2020-05")
PRICE_YEARS = range(2013, 2025)
PRICE_PAGES = 4
PUSHED_PATH = "/pushed.xml"
UNITS_PER_SDR = {"USA": 1.38, "KEN": 145.0, "GBR": 1.1}
# For the reader: the activities with each of these words always add up to one total, and one file never changes.
STEADY_WORDS = FEED_WORD, LOCAL_WORD = ("anchor", "mooring")
STEADY_TOTAL = 1000
STILL_WORD = "still"
STILL_ROWS = 50


def _plain_file(word: str, amounts_by_identifier: dict[str, list[int]]) -> bytes:
    activities = []
    for identifier, amounts in amounts_by_identifier.items():
        rows = "".join(
            '<transaction><transaction-type code="3"/><transaction-date iso-date="2020-03-15"/>'
            f'<value currency="USD" value-date="2020-03-15">{amount}</value></transaction>'
            for amount in amounts
        )
        activities.append(
            f'<iati-activity><iati-identifier>XM-T-{word}-{identifier}</iati-identifier><reporting-org ref="XM-T"/>'
            f'<title><narrative>{word}</narrative></title><recipient-country code="KE"/>{rows}</iati-activity>'
        )
    return f'<iati-activities version="2.03">{"".join(activities)}</iati-activities>'.encode()


class World:
    def __init__(self, random: Random, folder: Path, feed: Feed, hdx: WebService, imf: WebService) -> None:
        self.random = random
        self.feed = feed
        self.hdx = FakeHdx(hdx)
        self.hdx.most_rows = 8
        self.services = {"feed": feed.service, "hdx": hdx, "imf": imf}
        feed.service.fallback = self._file_reply
        imf.fallback = self._figures_reply
        self._pushed = b""
        self._price_changes: dict[int, float] = {}
        self.local = folder / "local"
        self.references = folder / "references"
        self.catalogue = folder / "catalogue.jsonl"
        for made in (self.local / "own", self.references):
            made.mkdir(parents=True)
        self._activities: dict[str, list[str]] = {}
        self._rates = {country: dict.fromkeys(MONTHS, units) for country, units in UNITS_PER_SDR.items()}
        self._records = 0
        self.changed_references: list[Path] = []
        feed.files = {f"p{number % 3}/d{number}": self._file(f"d{number}") for number in range(FEED_FILES)}
        feed.files["p0/still"] = _plain_file(STILL_WORD, {str(number): [1] for number in range(STILL_ROWS)})
        self._editions = 0
        self.hdx.add(*map(invented_package, range(PACKAGES)))

    @property
    def settings(self) -> dict[str, str]:
        """Every remote address is one of ours, or switched off."""
        return self.feed.settings | {
            "IATI_SOURCE": "bulk",
            "FRESH": "true",
            "IMF_SDMX_URL": f"{self.services['imf'].url}/sdmx",
            "WORLD_BANK_DEFLATOR_URL": f"{self.services['imf'].url}/prices",
            "HDX_URL": self.hdx.url,
            "HDX_SECONDS_BETWEEN_REQUESTS": "0",
            "CT_URL": "",
            "REFERENCES_RESOLVER_URL": "",
            "REFERENCES_FOLDER": str(self.references),
        }

    def change_feed(self) -> None:
        files = self.feed.files
        changing = [name for name in files if "/d" in name]
        if len(changing) >= FEED_FILES:
            del files[self.random.choice(changing)]
        files["p0/steady"] = self._steady_file(FEED_WORD)
        for number in self.random.sample(range(FEED_FILES + 2), 7):
            files[f"p{number % 3}/d{number}"] = self._file(f"d{number}")

    def _steady_file(self, word: str) -> bytes:
        """One activity stays, with another amount, and the other is new."""
        self._editions += 1
        amounts = {"kept": [self._editions], str(self._editions): [STEADY_TOTAL - self._editions]}
        return _plain_file(word, amounts)

    def change_local_files(self) -> None:
        (self.local / "own" / "steady.xml").write_bytes(self._steady_file(LOCAL_WORD))
        for number in range(LOCAL_FILES):
            (self.local / "own" / f"f{number}.xml").write_bytes(self._file(f"f{number}"))

    def change_rates(self) -> None:
        month = self.random.choice(MONTHS)
        for country, units in UNITS_PER_SDR.items():
            self._rates[country][month] = round(units * self.random.uniform(0.9, 1.1), 5)

    def change_prices(self) -> None:
        self._price_changes = {year: round(self.random.uniform(1, 4), 3) for year in PRICE_YEARS}

    def change_pushed_file(self) -> None:
        self._pushed = self._file("pushed")

    def change_nothing(self) -> None:
        pass

    def some_identifiers(self) -> list[str]:
        return [f"XM-T-{number}" for number in self.random.sample(range(IDENTIFIERS), IDENTIFIERS // 3)]

    def two_receivers(self) -> list[str]:
        return [f"XM-R-{number}" for number in self.random.sample(range(RECEIVERS), 2)]

    def change_packages(self) -> None:
        for number in self.random.sample(range(PACKAGES + 10), 20):
            self.hdx.add(invented_package(number, notes=f"Edition {self.random.randrange(10**6)}."))

    def withdraw_packages(self) -> None:
        self.change_packages()
        for name in self.random.sample(list(self.hdx.packages), 2):
            del self.hdx.packages[name]

    def change_catalogue(self) -> None:
        self._records += 40
        records = (
            {
                "bibcode": f"2011JInvA..12.{page:.>4}A",
                "author": ["Abara, Nkechi"],
                "title": f"Dust in the imaginary galaxy Q {self.random.randrange(1000)}",
                "year": 2011,
                "pub": "Journal of Invented Astronomy",
                "bibstem": "JInvA",
                "volume": "12",
                "page": str(page),
                "doctype": "article",
            }
            for page in range(1, self._records)
        )
        self.catalogue.write_text("\n".join(map(json.dumps, records)))

    def change_references(self) -> None:
        self.changed_references = []
        for number in self.random.sample(range(1, 5), 2):
            pages = (self.random.randrange(1, 2 * self._records) for _ in range(REFERENCES_PER_FILE))
            lines = "".join(f"Abara, N. 2011, JInvA, 12, {page}\n" for page in pages)
            bibcode = f"2024JInvA..25....{number}E"
            self.changed_references.append(self.references / f"{bibcode}.raw")
            self.changed_references[-1].write_text(f"%R {bibcode}\n%Z\n{lines}")

    def _file(self, name: str) -> bytes:
        """Some activities stay as they were, some go, and some are new or have other rows."""
        kept = [each for each in self._activities.get(name, ()) if self.random.random() < 0.5]
        self._activities[name] = kept + [self._activity() for _ in range(self.random.randint(1, 4))]
        return f'<iati-activities version="2.03">\n{"".join(self._activities[name])}</iati-activities>'.encode()

    def _activity(self) -> str:
        random = self.random
        number = random.randrange(IDENTIFIERS)

        def value() -> str:
            currency, month = random.choice(("USD", "KES", "GBP")), random.choice(MONTHS)
            amount = random.randrange(10**6) if random.random() < 0.9 else "unknown"
            return f'<value currency="{currency}" value-date="{month}-15">{amount}</value>'

        def receiver() -> str:
            which, activity = random.randrange(RECEIVERS), random.randrange(IDENTIFIERS)
            attributes = f'ref="XM-R-{which}" receiver-activity-id="XM-T-{activity}"'
            return f"<receiver-org {attributes}><narrative>Partner {which}</narrative></receiver-org>"

        paid = '<transaction-type code="3"/><transaction-date iso-date="2020-03-15"/>'
        rows = [f"<transaction>{paid}{value()}{receiver()}</transaction>" for _ in range(random.randrange(5))]
        rows += [
            f'<budget><period-start iso-date="{year}-01-01"/><period-end iso-date="{year}-12-31"/>{value()}</budget>'
            for year in range(2020, 2020 + random.randrange(3))
        ]
        rows += ['<result type="1"><title><narrative>Wells dug</narrative></title></result>'] * random.randrange(2)
        return f"""<iati-activity last-updated-datetime="2021-01-{random.randint(10, 28)}T00:00:00Z">
<iati-identifier>XM-T-{number}</iati-identifier><reporting-org ref="XM-T" type="10"/>
<title><narrative>Wells {random.randrange(10**6)}</narrative></title>
<related-activity type="1" ref="XM-T-{number // 6}"/>
<recipient-country code="KE" percentage="60"/><recipient-country code="SO" percentage="40"/>
{"".join(rows)}</iati-activity>
"""

    def _file_reply(self, request: Request) -> Reply:
        return Reply(self._pushed) if request.path == PUSHED_PATH else self.feed.answer(request)

    def _figures_reply(self, request: Request) -> Reply:
        """One stand-in serves as the IMF and as the World Bank."""
        return self._prices_reply(int(request.query["page"])) if request.path == "/prices" else self._rates_reply()

    def _prices_reply(self, page: int) -> Reply:
        entries = [
            {"indicator": {"id": "NY.GDP.DEFL.KD.ZG"}, "country": {"id": "US"}, "date": str(year), "value": change}
            for year, change in self._price_changes.items()
        ]
        return Reply(json.dumps([{"pages": PRICE_PAGES}, entries[page - 1 :: PRICE_PAGES]]).encode())

    def _rates_reply(self) -> Reply:
        keys = {
            "COUNTRY": list(self._rates),
            "INDICATOR": ["XDC_XDR"],
            "TYPE_OF_TRANSFORMATION": ["PA_RT"],
            "FREQUENCY": ["M"],
        }
        dimensions = {
            "series": [{"id": name, "values": [{"id": each} for each in values]} for name, values in keys.items()],
            "observation": [{"id": "TIME_PERIOD", "values": [{"value": each.replace("-", "-M")} for each in MONTHS]}],
        }
        series = {
            f"{position}:0:0:0": {"observations": {str(at): [units] for at, units in enumerate(by_month.values())}}
            for position, by_month in enumerate(self._rates.values())
        }
        data = {"dataSets": [{"structure": 0, "series": series}], "structures": [{"dimensions": dimensions}]}
        return Reply(json.dumps({"data": data}).encode())


@contextmanager
def invented_world(random: Random, folder: Path) -> Iterator[World]:
    with iati_feed() as feed, web_service() as hdx, web_service() as imf:
        yield World(random, folder, feed, hdx, imf)
