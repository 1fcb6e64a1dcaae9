"""The `any_*` fields: the places, sectors and humanitarian flag under which totals count the money."""

from direct_indexing.money import places, sectors
from direct_indexing.money.classification import Classification, humanitarian_flag
from direct_indexing.money.shares import NO_SHARES, UNSPECIFIED, Shares
from direct_indexing.reading.records import Record, group
from solr.fields import Document

_CODE_FIELDS = ("any_country_code", "any_region_code", "any_sector_code")


def codes_in_effect(activity: Record, classified: Classification) -> tuple[Document, list[Document]]:
    """The fields of the activity, which has its own codes and its transactions', and of each transaction."""
    inherited = _fields(classified.places or NO_SHARES, classified.sectors or NO_SHARES, activity.get("humanitarian"))
    # Transactions share a few results. Those are told apart by identity, as comparing long lists would be slow.
    distinct: dict[tuple[int, int, bool | None], Document] = {}
    of_transactions = []
    for transaction, (where, what) in zip(group(activity, "transaction"), classified.of_transactions, strict=True):
        flag = humanitarian_flag(activity, transaction)
        key = (id(where), id(what), flag)
        if key not in distinct:
            distinct[key] = _fields(where, what, flag)
        of_transactions.append(distinct[key])
    return _union([inherited, *distinct.values()]), of_transactions


def _fields(where: Shares, what: Shares, flag: bool | None) -> Document:
    place_codes, sector_codes = _known_codes(where), _known_codes(what)
    countries = [code for code in place_codes if not places.is_region(code)]
    regions = [code for code in place_codes if places.is_region(code)]
    if flag is None:
        flag = any(map(sectors.is_humanitarian, sector_codes))
    listed = zip(_CODE_FIELDS, (countries, regions, sector_codes), strict=True)
    return {field: codes for field, codes in listed if codes} | {"any_humanitarian": flag}


def _known_codes(shares: Shares) -> list[str]:
    return [code for code, _ in shares.parts if code != UNSPECIFIED]


def _union(documents: list[Document]) -> Document:
    union: Document = {"any_humanitarian": any(document["any_humanitarian"] for document in documents)}
    for field in _CODE_FIELDS:
        codes = {code for document in documents for code in document.get(field, ())}
        if codes:
            union[field] = sorted(codes)
    return union
