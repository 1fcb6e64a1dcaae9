"""The places and sectors in effect for an activity and its transactions. Totals and the `any_*` fields share them."""

from collections.abc import Callable
from functools import cached_property

from direct_indexing.money import places, sectors, shares
from direct_indexing.money.shares import DAC, NO_SHARES, UNSPECIFIED, Published, Shares
from direct_indexing.reading.records import GROUPS, LINE, Finding, Record, group
from direct_indexing.standard.codes import Codelists

DAC_GROUPS = "2"
_TRANSACTION_PLACE = (
    "transaction_recipient_country_code",
    "transaction_recipient_region_code",
    "transaction_recipient_region_vocabulary",
)
_MOST_SHARES_LISTED = 20

NamedSectors = tuple[tuple[str, str | None], ...]  # vocabulary and code


class Classification:
    """One activity's places and sectors. Sector codes are checked only if `vocabulary` is DAC's."""

    def __init__(self, activity: Record, codelists: Codelists, vocabulary: str = DAC) -> None:
        self._activity = activity
        self._codelists = codelists
        self._vocabulary = vocabulary
        self._odd_codes: dict[tuple[str, str], Finding] = {}
        # Transactions repeat a few combinations many times over.
        self._known_places: dict[tuple[str | None, ...], Shares | None] = {}
        self._known_sectors: dict[NamedSectors, Shares | None] = {}

    @cached_property
    def places(self) -> Shares | None:
        """The places that the activity itself names, if any."""
        countries = _published(self._activity, "recipient_country")
        regions = _published(self._activity, "recipient_region", lambda vocabulary: vocabulary == DAC)
        return places.place_shares(
            self._read_places(countries, "recipient-country.code", 0),
            self._read_places(regions, "recipient-region.code", 0),
            _published(self._activity, "recipient_region", lambda vocabulary: vocabulary != DAC),
        )

    @cached_property
    def sectors(self) -> Shares | None:
        """The sectors that the activity itself names, if any."""
        return self._sectors(self._activity, "sector")

    @cached_property
    def of_transactions(self) -> list[tuple[Shares, Shares]]:
        """The places and the sectors in effect for each transaction."""
        return [(self.places_of(each), self.sectors_of(each)) for each in group(self._activity, "transaction")]

    def places_of(self, transaction: Record) -> Shares:
        """The transaction's own places, or else its activity's."""
        return self.own_places(transaction) or self.places or NO_SHARES

    def sectors_of(self, transaction: Record) -> Shares:
        """The transaction's own sectors, or else its activity's, which also serve if they only add detail."""
        own = self.own_sectors(transaction)
        if own and self.sectors and self._vocabulary == DAC and sectors.is_finer(self.sectors, own):
            return self.sectors
        return own or self.sectors or NO_SHARES

    def own_places(self, transaction: Record) -> Shares | None:
        """The places that the transaction itself names, if any."""
        key = tuple(map(transaction.get, _TRANSACTION_PLACE))
        if key not in self._known_places:
            self._known_places[key] = self._transaction_places(*key, line=transaction.get(LINE, 0))
        return self._known_places[key]

    def own_sectors(self, transaction: Record) -> Shares | None:
        """The sectors that the transaction itself names, if any."""
        if GROUPS not in transaction:
            return None
        key = named_sectors(transaction)
        if key not in self._known_sectors:
            self._known_sectors[key] = self._sectors(transaction, "transaction_sector")
        return self._known_sectors[key]

    def findings(self) -> list[Finding]:
        """Each code that was not used as written, once, and each set of percentages that was repaired."""
        of_activity = {"recipient-country.percentage": self.places, "sector.percentage": self.sectors}
        _ = self.of_transactions  # odd codes are noted as they are read
        found = list(self._odd_codes.values())
        for field, divided in of_activity.items():
            if divided and divided.repair:
                used = ", ".join(f"{code} {share:.1%}" for code, share in divided.parts[:_MOST_SHARES_LISTED])
                found.append(Finding("percentages repaired", 0, field, "", f"{divided.repair}; money is split {used}"))
        return found

    def _transaction_places(self, *published: str | None, line: int) -> Shares | None:
        country, region, vocabulary = published
        if not country and not region:
            return None
        named = self._read_places([(country, None)], "transaction.recipient-country.code", line)
        if vocabulary == DAC and not shares.has_known_code(named):
            named = self._read_places([(region, None)], "transaction.recipient-region.code", line)
        return shares.scaled(shares.weighed(named))

    def _read_places(self, published: Published, field: str, line: int) -> Published:
        read: list[tuple[str | None, float | None]] = []
        for code, percentage in published:
            if code is None:
                read.append((None, percentage))
                continue
            meant = places.places_meant(code, self._codelists)
            if meant != [code]:
                self._note(field, code, meant, line, "it means no one country or DAC region")
            if percentage is not None:
                percentage /= len(meant)
            read += [(place, percentage) for place in meant]
        return tuple(read)

    def _sectors(self, record: Record, element: str) -> Shares | None:
        if self._vocabulary != DAC:
            published = _published(record, element, lambda vocabulary: vocabulary == self._vocabulary)
            return shares.divided_if_named(published)
        return sectors.sector_shares(
            self._read_sectors(record, element, DAC), self._read_sectors(record, element, DAC_GROUPS)
        )

    def _read_sectors(self, record: Record, element: str, wanted: str) -> Published:
        read = []
        for code, percentage in _published(record, element, lambda vocabulary: vocabulary == wanted):
            meant = code and sectors.sector_meant(code, self._codelists)
            if code and meant and meant != code:
                field = f"{element.replace('_', '.')}.code"
                self._note(field, code, [meant], record.get(LINE, 0), "it is not a DAC sector code")
            read.append((meant, percentage))
        return tuple(read)

    def _note(self, field: str, text: str, meant: list[str], line: int, fault: str) -> None:
        action = f"totals read it as {', '.join(meant[:_MOST_SHARES_LISTED])}"
        if UNSPECIFIED in meant:
            finding = Finding("unknown code", line, field, text, f"{action}: {fault}")
        else:
            finding = Finding("code repaired", line, field, text, action)
        self._odd_codes.setdefault((field, text), finding)


def named_sectors(transaction: Record) -> NamedSectors:
    """The sectors as the transaction names them."""
    named = group(transaction, "transaction_sector")
    return tuple([(each["transaction_sector_vocabulary"], each.get("transaction_sector_code")) for each in named])


def humanitarian_flag(activity: Record, transaction: Record) -> bool | None:
    """The transaction's flag, or else its activity's. With None, each sector decides for its share."""
    return transaction.get("transaction_humanitarian", activity.get("humanitarian"))


def _published(record: Record, element: str, is_wanted: Callable[[str], bool] | None = None) -> Published:
    """The codes and percentages of an element, in the vocabularies that are wanted."""
    members = group(record, element)
    if not members:
        return ()
    code, percentage, vocabulary = f"{element}_code", f"{element}_percentage", f"{element}_vocabulary"
    wanted = [member for member in members if is_wanted is None or is_wanted(member[vocabulary])]
    return tuple([(member.get(code), member.get(percentage)) for member in wanted])
