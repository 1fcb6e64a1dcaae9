"""Rules on what a record must say, and what it may say only once."""

from collections.abc import Sequence

from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE
from direct_indexing.standard.structure import SINCE_2_03
from direct_indexing.validation.findings import Check, Element, Fault
from direct_indexing.validation.records import Record, has_child, spots_of
from direct_indexing.validation.rules.declaring import ACTIVITY, ORGANISATION, Faults, Rule, error, rule, warning
from direct_indexing.validation.rules.identifiers import OWNERS, PARTICIPANTS, PROVIDERS, RECEIVERS
from direct_indexing.validation.rules.values import by_vocabulary, in_first_vocabulary, lenient_number, plain_number

_PLACES = ("recipient-country", "recipient-region")
_OWN_VOCABULARIES = (98, 99)


def _has_start(record: Record, check: Check) -> Faults:
    if not any(date.get("type") in ("1", "2") for date in record.at("activity-date")):
        yield Fault(check, record.spots(""))


def _has_default_or_each_says(record: Record, check: Check, default: str, tags: Sequence[str], own: str) -> Faults:
    if record.element.get(default) is not None:
        return
    if silent := [element for element in record.element.iter(*tags) if element.get(own) is None]:
        yield Fault(check, spots_of(silent))


def _sectors_are_on_one_level(record: Record, nowhere: Check, partly: Check, twice: Check) -> Faults:
    if record.at("sector"):
        if record.at("transaction/sector"):
            yield Fault(twice, record.spots("transaction/sector", "code") or record.spots("transaction/sector"))
        return
    if not record.at("transaction/sector"):
        yield Fault(nowhere, record.spots(""))
    if lacking := [each for each in record.at("transaction") if not has_child(each, "sector")]:
        yield Fault(partly, spots_of(lacking))


def _places_are_on_one_level(record: Record, nowhere: Check, partly: Check, twice: Check) -> Faults:
    of_transactions = [place for tag in _PLACES for place in record.at(f"transaction/{tag}")]
    if any(record.at(tag) for tag in _PLACES):
        if of_transactions:
            yield Fault(twice, spots_of(of_transactions, "code") or spots_of(of_transactions))
        return
    if not of_transactions:
        # The official Validator has this rule, but it never fires there.
        yield Fault(nowhere, record.spots(""), extra=True)
    placed = {place.getparent() for place in of_transactions}
    if lacking := [each for each in record.at("transaction") if each not in placed]:
        yield Fault(partly, spots_of(lacking))


def _own_sectors_are_named(record: Record, check: Check) -> Faults:
    others = [sector for sector in record.at("sector") if not in_first_vocabulary(sector)]
    own = [sector for sector in others if plain_number(sector.get("vocabulary")) in _OWN_VOCABULARIES]
    if sum(len(sector.findall("narrative")) for sector in own) < len(own):
        yield Fault(check, [(sector, "code") for sector in own if not has_child(sector, "narrative")])


def _uses_dac_vocabulary(record: Record, check: Check, path: str) -> Faults:
    elements = record.at(path)
    if elements and not any(map(in_first_vocabulary, elements)):
        yield Fault(check, spots_of(elements, "vocabulary"))


def _one_aid_type_of_each_vocabulary(record: Record, check: Check, path: str) -> Faults:
    if len(record.at(path)) < 2:
        return
    by_parent: dict[Element, list[Element]] = {}
    for aid_type in record.at(path):
        by_parent.setdefault(aid_type.getparent(), []).append(aid_type)
    for siblings in by_parent.values():
        if len(siblings) > 1:
            for group in by_vocabulary(siblings).values():
                if len(group) > 1:
                    yield Fault(check, [(aid_type, "code") for aid_type in group[1:]])


def _each_is_named(record: Record, check: Check, paths: Sequence[str]) -> Faults:
    for path in paths:
        for organisation in record.at(path):
            if organisation.get("ref") is None and not has_child(organisation, "narrative"):
                yield Fault(check, [(organisation, "")], value="")


def _markers_are_whole(record: Record, unweighed: Check, unnamed: Check) -> Faults:
    for marker in record.at("policy-marker"):
        if marker.get("significance") is None and in_first_vocabulary(marker):
            yield Fault(unweighed, [(marker, "code")])
        if marker.get("vocabulary") == "99" and not has_child(marker, "narrative"):
            yield Fault(unnamed, [(marker, "code")])


def _has_words(record: Record, check: Check, tag: str) -> Faults:
    for element in record.element.iter(tag):
        words = _words_of(element)
        if not words.strip():
            yield Fault(check, [(element, "")], extra=bool(words), value=words[:10])


def _words_of(element: Element) -> str:
    """The first text of its narratives that is not blank, or else their blanks."""
    blanks = ""
    for child in element[:]:
        if child.tag == "narrative":
            text = child.text or ""
            if len(child):
                text += "".join(inner.tail or "" for inner in child)
            if text.strip():
                return text
            blanks += text
    return blanks


def _points_are_on_earth(record: Record, check: Check) -> Faults:
    for position in record.at("location/point/pos"):
        numbers = [lenient_number(part) for part in (position.text or "").split()]
        if not (len(numbers) == 2 and abs(numbers[0]) <= 90 and abs(numbers[1]) <= 180):
            yield Fault(check, [(position, "")], extra=True)


def _language_rule(records: tuple[str, ...], id: str) -> Rule:
    message = "The record has no default language, and some narratives do not name theirs."
    check = error(id, "information", "oneOrAll", message, f"Add xml:lang to <{records[0]}>.")
    where = {"default": LANGUAGE_ATTRIBUTE, "tags": ["narrative"], "own": LANGUAGE_ATTRIBUTE}
    return rule(records, _has_default_or_each_says, check, **where)


def _currency_rule(records: tuple[str, ...], id: str) -> Rule:
    message = "The record has no default currency, and some amounts do not name theirs."
    check = error(id, "financial", "oneOrAll", message, f"Add default-currency to <{records[0]}>.")
    where = {"default": "default-currency", "tags": ["value", "forecast", "loan-status"], "own": "currency"}
    return rule(records, _has_default_or_each_says, check, **where)


def _naming_rule(id: str, category: str, role: str, paths: Sequence[str]) -> Rule:
    message = f"The {role} organisation has neither an identifier nor a name."
    check = error(id, category, "atLeastOne", message, "Give it a ref, or a <narrative> with its name.")
    return rule(ACTIVITY, _each_is_named, check, paths=paths)


def _words_rule(id: str, tag: str) -> Rule:
    check = error(id, "information", "atLeastOne", f"The {tag} has no text.", f"Write the {tag} in its <narrative>.")
    return rule(ACTIVITY + ORGANISATION, _has_words, check, tag=tag)


def _dac_rule(id: str, category: str, path: str, **limits: tuple[str, ...]) -> Rule:
    message = f"No {path} is from the OECD DAC's vocabulary: the first is from vocabulary {{value}}."
    check = warning(id, category, "ifThen", message, "Add one from vocabulary 1, so that it can be compared.", **limits)
    return rule(ACTIVITY, _uses_dac_vocabulary, check, path=path)


def _single_aid_type_rule(id: str, path: str) -> Rule:
    message = f"The {path} {{value}} is not the only one from its vocabulary."
    check = warning(id, "financial", "noMoreThanOne", message, "Keep one from each vocabulary.", versions=SINCE_2_03)
    return rule(ACTIVITY, _one_aid_type_of_each_vocabulary, check, path=path)


_ADD_SECTOR = "Give a <sector> either to the activity or to every transaction."
_ADD_PLACE = "Give a recipient country or region either to the activity or to every transaction."
_NO_START = error(
    "6.11.1", "information", "atLeastOne", "The activity has no start date.", "Add an <activity-date> of type 1 or 2."
)
_SECTOR_LEVELS = (
    error("6.2.2", "classifications", "atLeastOne", "The activity has no sector.", _ADD_SECTOR),
    error("6.7.2", "classifications", "oneOrAll", "Neither transaction nor activity has a sector.", _ADD_SECTOR),
    error("6.6.2", "classifications", "ifThen", "Both the activity and its transactions have sectors.", _ADD_SECTOR),
)
_PLACE_LEVELS = (
    error("3.7.1", "financial", "ifThen", "The activity has no recipient country or region.", _ADD_PLACE),
    error("3.7.2", "financial", "ifThen", "Neither transaction nor activity has a place.", _ADD_PLACE),
    error("3.6.2", "financial", "ifThen", "Both the activity and its transactions have places.", _ADD_PLACE),
)
_ADD_NAME = "Add a <narrative> that says what the code means."
_UNNAMED_SECTOR = error("2.2.1", "classifications", "ifThen", "Your own sector {value} has no name.", _ADD_NAME)
_MARKERS = (
    error(
        "6.14.1",
        "classifications",
        "atLeastOne",
        "The OECD DAC policy marker {value} has no significance.",
        "Add a significance from the PolicySignificance codelist.",
    ),
    error("6.13.1", "classifications", "atLeastOne", "Your own policy marker {value} has no name.", _ADD_NAME),
)
# The official Validator has no such check, so the id is ours.
_OFF_THE_EARTH = error(
    "geo.1",
    "geo",
    "range",
    "The position {value} is no point on Earth.",
    "Write a latitude from -90 to 90, a space, and a longitude from -180 to 180.",
)

RULES = [
    rule(ACTIVITY, _has_start, _NO_START),
    _language_rule(ACTIVITY, "4.1.1"),
    _language_rule(ORGANISATION, "4.5.1"),
    _currency_rule(ACTIVITY, "7.8.1"),
    _currency_rule(ORGANISATION, "7.8.2"),
    rule(ACTIVITY, _sectors_are_on_one_level, *_SECTOR_LEVELS),
    rule(ACTIVITY, _places_are_on_one_level, *_PLACE_LEVELS),
    rule(ACTIVITY, _own_sectors_are_named, _UNNAMED_SECTOR),
    _dac_rule("102.1.1", "information", "sector"),
    _dac_rule("107.1.1", "information", "default-aid-type", versions=SINCE_2_03),
    _dac_rule("107.2.1", "financial", "transaction/aid-type", versions=SINCE_2_03),
    _single_aid_type_rule("107.1.2", "default-aid-type"),
    _single_aid_type_rule("107.2.2", "transaction/aid-type"),
    _naming_rule("6.8.1", "information", "owning", OWNERS),
    _naming_rule("6.9.1", "financial", "providing", PROVIDERS),
    _naming_rule("6.9.2", "financial", "receiving", RECEIVERS),
    _naming_rule("6.10.1", "participating", "participating", PARTICIPANTS),
    rule(ACTIVITY, _markers_are_whole, *_MARKERS),
    _words_rule("4.3.1", "title"),
    _words_rule("4.4.1", "description"),
    rule(ACTIVITY, _points_are_on_earth, _OFF_THE_EARTH),
]
