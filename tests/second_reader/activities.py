"""The activities of a folder of IATI files, with their money in dollars."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from xml.etree import ElementTree

from tests.second_reader import spelling
from tests.second_reader.codes import VOCABULARIES, Split, reference

REPUBLISHERS = {"XM-OCHA-FTS", "US-501C3-522318905", "US-EIN-13-3287064NAM", "US-EIN-131837418"}
OLD_TYPES = dict(zip("IF C D E IR LR R QP QS CG".split(), map(str, range(1, 11)), strict=True))
OLD_TYPES |= {"INCOMING FUNDS": "1", "COMMITMENT": "2", "DISBURSEMENT": "3", "EXPENDITURE": "4"}


@dataclass
class Transaction:
    type: str
    dollars: float | None
    day: date | None
    is_redated: bool
    provider: tuple[str, str]  # reference and name
    receiver: tuple[str, str]
    provider_activity: str
    receiver_activity: str
    humanitarian: bool | None
    places: Split | None
    sectors: Split | None


@dataclass
class Budget:
    dollars: float | None
    has_amount: bool
    start: date | None
    end: date | None
    is_revised: bool


class Activity:
    def __init__(self, element, folder, codes, rate):
        self._rate = rate
        self._currency = element.get("default-currency", "")
        self.identifier = next(filter(None, (reference(each.text) for each in element.findall("iati-identifier"))), "")
        self.reporter = _party(element.find("reporting-org"))
        self.is_marked_secondary = bool(spelling.flag(_attribute(element, "reporting-org", "secondary-reporter")))
        self.is_republished = reference(self.reporter[0]) in REPUBLISHERS
        self.is_secondary = self.is_marked_secondary or self.is_republished
        self.humanitarian = spelling.flag(element.get("humanitarian"))
        self.places = codes.places(_coded(element, "recipient-country"), _coded(element, "recipient-region"), False)
        self.sectors = codes.sectors(_coded(element, "sector"))
        self.transactions = [self._transaction(each, codes) for each in element.findall("transaction")]
        self.budgets = [self._budget(each) for each in element.findall("budget")]
        self.planned = sum(self._budget(each).dollars or 0 for each in element.findall("planned-disbursement"))
        self.links = [(each.get("type"), reference(each.get("ref"))) for each in element.findall("related-activity")]
        self.rank = (not self.is_secondary, self._ownership(folder), _moment(element.get("last-updated-datetime", "")))

    def _ownership(self, folder):
        ref = self.reporter[0].lower()
        if ref and re.sub(r"[\W_]", "", ref) == re.sub(r"[\W_]", "", folder.lower()):
            return 2
        return 1 if ref and self.identifier.startswith(reference(ref)) else 0

    def _dollars(self, value, other_day):
        amount = None if value is None else spelling.amount(value.text)
        if amount is None:
            return None
        currency = (value.get("currency", "").strip() or self._currency.strip()).upper()
        rate = self._rate(currency, spelling.believable(spelling.day(value.get("value-date")), other_day))
        return float(amount * rate) if rate else None

    def _transaction(self, element, codes):
        written = _attribute(element, "transaction-type", "code") or (element.findtext("transaction-type") or "")
        written = written.strip().upper().lstrip("0")
        day = spelling.believable(_day(element.find("transaction-date")))
        countries, regions = _coded(element, "recipient-country")[:1], _coded(element, "recipient-region")[:1]
        return Transaction(
            type=OLD_TYPES.get(written, written),
            dollars=self._dollars(element.find("value"), day),
            day=spelling.believable(day, spelling.day(_attribute(element, "value", "value-date"))),
            is_redated=not day or _attribute(element, "transaction-date", "iso-date")[5:10] in _NO_SUCH_DAYS,
            provider=_party(element.find("provider-org")),
            receiver=_party(element.find("receiver-org")),
            provider_activity=reference(_attribute(element, "provider-org", "provider-activity-id")),
            receiver_activity=reference(_attribute(element, "receiver-org", "receiver-activity-id")),
            humanitarian=spelling.flag(element.get("humanitarian")),
            places=codes.places(countries, regions, True),
            sectors=codes.sectors([(of, code, None) for of, code, _ in _coded(element, "sector")]),
        )

    def _budget(self, element):
        start, end = _day(element.find("period-start")), _day(element.find("period-end"))
        has_amount = spelling.amount(element.findtext("value")) is not None
        is_revised = element.get("type", "").strip().lower() in ("2", "revised")
        return Budget(self._dollars(element.find("value"), start), has_amount, start, end, is_revised)


_NO_SUCH_DAYS = ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31")


def read_folder(folder, codes, rate):
    """Every activity that has an identifier, in the order of publisher, file and line."""
    found = []
    for path in sorted(folder.glob("*/*.xml"), key=lambda path: (path.parent.name, path.stem)):
        try:
            root = ElementTree.fromstring(path.read_bytes().lstrip())
        except ElementTree.ParseError:
            continue
        found += [Activity(element, path.parent.name, codes, rate) for element in root.iter("iati-activity")]
    return [activity for activity in found if activity.identifier]


def _attribute(element, tag, name):
    child = element.find(tag)
    return "" if child is None else child.get(name, "").strip()


def _day(element):
    return None if element is None else spelling.day(element.get("iso-date", "").strip() or element.text)


def _moment(text):
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        return str(spelling.day(text) or "")
    return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat()


def _party(element):
    if element is None:
        return "", ""
    names = (text.strip() for text in element.itertext())
    return element.get("ref", "").strip(), next(filter(None, names), "")


def _coded(element, tag):
    found = []
    for each in element.findall(tag):
        vocabulary = each.get("vocabulary", "").strip().upper()
        share = spelling.percentage(each.get("percentage"))
        found.append((VOCABULARIES.get(vocabulary, vocabulary), each.get("code", "").strip(), share))
    return found
