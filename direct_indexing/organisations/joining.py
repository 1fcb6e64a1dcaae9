"""Decides which organisation keys are one organisation. The result depends on the claims, never on their order."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from direct_indexing.organisations.claims import Claim, Says
from direct_indexing.organisations.names import are_alike, is_a_country, is_common, name_key, share_a_word

# The channel codes of single NGOs, partnerships, multilaterals and institutes. Other numbers are publishers' own.
_CHANNEL_CODE = re.compile(r"(?:XM-DAC-|DAC-)?((?:2[1-3]|3[0-2]|4[1-7]|51)\d{3})", re.ASCII)
# These stand for any national member of Oxfam, Save the Children or the Red Cross.
_FAMILY_CODES = ("22501", "22502", "23501")
_KIND_IN_A_COUNTRY = re.compile(r"[A-Z]{2}-1[12]00\d")
_ACTIVITY_IDENTIFIER = re.compile(r"(?P<reporter>.+?)-\d{5,}(-|$)")
_WITH_AGENCY = re.compile(r"[A-Z]{2}-\S+")
# A publisher that claims more former references has put activities' identifiers there.
MOST_FORMER_REFERENCES = 5
# A reference that has more names, none more usual than the rest, is a catch-all.
MOST_USUAL_NAMES = 3
# When this many reporters agree on whose a name is, another that stands alone has made a slip.
AGREEING_REPORTERS = 3
# A reporter that misnames more publishers than this is not believed alone.
MOST_SLIPS = 2


class Reason(StrEnum):
    DAC = "a form of the same DAC code"
    FORMER = "a former reference, by its own account"
    NAME = "a name that the data ties to it alone"
    OPERATOR = "merged by the operator"


@dataclass
class Evidence:
    """The claims of all files, gathered by what they are about."""

    references: set[str] = field(default_factory=set)
    unreferenced: set[str] = field(default_factory=set)  # names that stand somewhere without a reference
    publishers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by the reporter's key
    own_names: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by reference
    given_names: dict[str, set[tuple[str, str]]] = field(default_factory=lambda: defaultdict(set))  # name and reporter
    former: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by the present reference
    countries: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by a common name's key

    def add(self, publisher: str, claim: Claim) -> None:
        """Take in a claim from one of the publisher's files."""
        if claim.says == Says.FORMER:
            self.former[claim.reporter].add(claim.reference)
            return
        if claim.says == Says.OWN:
            self.publishers[claim.reporter].add(publisher)
        if claim.country:
            self.countries[name_key(claim.name)].add(claim.country)
        if not claim.reference:
            self.unreferenced.add(claim.name)
            return
        self.references.add(claim.reference)
        if name_key(claim.name):
            self.given_names[claim.reference].add((claim.name, claim.reporter))
            if claim.says == Says.OWN:
                self.own_names[claim.reference].add(claim.name)


@dataclass(frozen=True)
class Naming:
    """The names that can be believed of one organisation."""

    names: list[str]  # one spelling of each, the best first
    doubted: list[str]  # the other names that stand beside its references
    own: set[str]  # the keys of those that it gives itself
    usual: set[str]  # the keys of its own or, if it publishes nothing, of those that most reporters give it
    reporters: dict[str, set[str]]  # who gives each name, by its key


def dac_forms(reference: str) -> list[str]:
    """The ways to write a reference that is a specific DAC channel code, the standard one first; or else none."""
    match = _CHANNEL_CODE.fullmatch(reference)
    if not match or match[1] in _FAMILY_CODES:
        return []
    return [f"XM-DAC-{match[1]}", match[1], f"DAC-{match[1]}"]


class Identities:
    """Which keys are one organisation, and why.

    `merges` gives the key into which an operator has merged a key. Nothing joins a key in `splits` to another.
    """

    def __init__(self, evidence: Evidence, merges: Mapping[str, str], splits: Collection[str]) -> None:
        self._evidence = evidence
        self._decided = {*merges, *splits}
        self._splits = set(splits)
        self._joined_to: dict[str, str] = {}
        self.reasons: dict[str, Reason] = {}
        # Pairs that the data hints at but does not prove, with the hint.
        self.doubts: list[tuple[str, str, str]] = []
        self._careless = _careless_reporters(evidence)
        self._publishers_names = {name_key(name) for names in evidence.own_names.values() for name in names}
        self._join_dac_forms()
        self._join_former_references()
        for key, into in sorted(merges.items()):
            self._join(key, into, Reason.OPERATOR)
        self.namings = {key: self._naming(forms) for key, forms in self._grouped(evidence.references).items()}
        self._join_names()

    def key_of(self, key: str) -> str:
        """The key by which the organisation goes."""
        while key in self._joined_to:
            key = self._joined_to[key]
        return key

    def _grouped(self, keys: Iterable[str]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for key in sorted(keys):
            groups[self.key_of(key)].append(key)
        return groups

    def _join(self, key: str, into: str, reason: Reason) -> None:
        key, into = self.key_of(key), self.key_of(into)
        if key != into:
            self._joined_to[key] = into
            self.reasons[key] = reason

    def _join_dac_forms(self) -> None:
        held = self._evidence.references.union(*self._evidence.former.values()) - self._splits
        for reference in sorted(held):
            forms = [form for form in dac_forms(reference) if form in held]
            publishing = [form for form in forms if form in self._evidence.publishers]
            if forms:
                self._join(reference, (publishing or forms)[0], Reason.DAC)

    def _join_former_references(self) -> None:
        claimed = {reporter: self._plausible_former(reporter) for reporter in sorted(self._evidence.former)}
        claimants = defaultdict(set)
        for reporter, references in claimed.items():
            for former in references:
                claimants[former].add(self.key_of(reporter))
        for reporter, references in claimed.items():
            in_use = [former for former in references if former in self._evidence.given_names]
            for former in references:
                if former in self._decided or reporter in self._splits:
                    continue
                # It may be another publisher's, or one of two bodies that were merged.
                needs_proof = former in self._evidence.publishers or (former in in_use and len(in_use) > 1)
                if len(claimants[former]) == 1 and (not needs_proof or self._is_same_publisher(former, reporter)):
                    self._join(former, reporter, Reason.FORMER)
                else:
                    self.doubts.append((former, reporter, "It claims this as a former reference."))

    def _plausible_former(self, reporter: str) -> list[str]:
        """The reporter's former references, without what look like identifiers of its activities."""
        claimed = self._evidence.former[reporter]
        prefixes = tuple(f"{form}-" for form in (reporter, *dac_forms(reporter)))
        plausible = [former for former in claimed if not former.startswith(prefixes)]
        if len(plausible) > MOST_FORMER_REFERENCES:
            return []
        return sorted(former for former in plausible if not any(former.startswith(f"{each}-") for each in plausible))

    def _is_same_publisher(self, former: str, reporter: str) -> bool:
        """Whether one publisher's files report under both references, or the two go by the same name."""
        publishers = self._evidence.publishers
        if not publishers.get(former, set()).isdisjoint(publishers.get(reporter, ())):
            return True
        return not self._naming([former]).usual.isdisjoint(self._naming([reporter]).own)

    def _naming(self, references: list[str]) -> Naming:
        """Many names stand beside the wrong reference, so one that a single reporter gives needs more to go on."""
        own = {name for each in references for name in self._evidence.own_names.get(each, ())}
        given = [pair for each in references for pair in self._evidence.given_names.get(each, ())]
        reporters: dict[str, set[str]] = defaultdict(set)
        for name, reporter in given:
            reporters[name_key(name)].add(self.key_of(reporter))
        itself = self.key_of(references[0])
        present = self._evidence.own_names.get(itself, ())

        def rank(name: str) -> tuple[object, ...]:
            is_damaged = "\ufffd" in name
            return is_damaged, name not in present, name not in own, -len(reporters[name_key(name)]), name

        spellings: dict[str, str] = {}
        for name in sorted({name for name, _ in given}, key=rank):
            spellings.setdefault(name_key(name), name)
        own_keys = set(map(name_key, own))
        usual = own_keys or _most_given(reporters)
        usual_names = [spellings[key] for key in usual]
        believed, others = [], []
        for key, name in spellings.items():
            # Publishers often put their own reference beside a partner's name.
            is_suspect = itself in reporters[key] or not self._careless.isdisjoint(reporters[key])
            may_differ = len(spellings) <= MOST_USUAL_NAMES and not is_suspect
            if (
                key in usual
                or len(reporters[key]) > 1
                or (key not in self._publishers_names and _is_another_name(name, usual_names, may_differ))
            ):
                believed.append(name)
            else:
                others.append(name)
        return Naming(believed, others, own_keys, usual, reporters)

    def _join_names(self) -> None:
        bearers = defaultdict(list)
        for key, naming in self.namings.items():
            if not self._can_bear_names(key):
                continue
            # A code such as 42000 heads a family of institutions, and is often given to one of them.
            heads_a_family = bool(dac_forms(key)) and key.endswith("000")
            for name in map(name_key, naming.names):
                if not heads_a_family or name in naming.own or len(naming.reporters[name]) >= AGREEING_REPORTERS:
                    bearers[name].append(key)
        decided = set(map(name_key, self._splits))
        for name in sorted(self._evidence.unreferenced - self._decided - self._joined_to.keys()):
            key = name_key(name)
            if key not in bearers or key in decided or self._is_a_reference_in_use(name):
                continue
            likely = self._without_slips(key, bearers[key])
            if len(likely) == 1 and self._means_one_body(name):
                self._join(name, likely[0], Reason.NAME)
            else:
                self.doubts += [(name, bearer, "The name also stands beside this reference.") for bearer in likely]

    def _can_bear_names(self, key: str) -> bool:
        """Not a number from one publisher's books, such as 00035, a kind of organisation, or an activity."""
        if key in self._evidence.publishers or dac_forms(key):
            return True
        if _KIND_IN_A_COUNTRY.fullmatch(key) or key.endswith(_FAMILY_CODES):
            return False
        activity = _ACTIVITY_IDENTIFIER.match(key)
        if activity and activity["reporter"] in self._evidence.publishers:
            return False
        return bool(_WITH_AGENCY.match(key))

    def _is_a_reference_in_use(self, name: str) -> bool:
        return name in self._evidence.references and self._can_bear_names(name)

    def _without_slips(self, name: str, bearers: list[str]) -> list[str]:
        """The bearers of a name, less those that a lone reporter gives it against the agreement of several."""
        support = {bearer: len(self.namings[bearer].reporters[name]) for bearer in bearers}
        if max(support.values()) < AGREEING_REPORTERS:
            return bearers
        return [bearer for bearer in bearers if support[bearer] > 1 or name in self.namings[bearer].own]

    def _means_one_body(self, name: str) -> bool:
        if is_common(name):
            return len(self._evidence.countries.get(name_key(name), ())) <= 1
        return not is_a_country(name)


def _careless_reporters(evidence: Evidence) -> set[str]:
    """Those that often put a name beside a publisher's reference that has nothing in common with its own."""
    slips: dict[str, set[str]] = defaultdict(set)
    for reference, own_names in evidence.own_names.items():
        for name, reporter in evidence.given_names[reference]:
            if name not in own_names and not any(share_a_word(name, own) for own in own_names):
                slips[reporter].add(reference)
    return {reporter for reporter, references in slips.items() if len(references) > MOST_SLIPS}


def _is_another_name(name: str, usual_names: list[str], may_differ: bool) -> bool:
    """A name that is partly the usual one is often a sister's. Among many names, a wholly other one is misplaced."""
    if any(are_alike(name, usual) for usual in usual_names):
        return True
    return may_differ and not any(share_a_word(name, usual) for usual in usual_names)


def _most_given(reporters: Mapping[str, set[str]]) -> set[str]:
    most = max(map(len, reporters.values()), default=0)
    names = {name for name, giving in reporters.items() if len(giving) == most}
    if most == 1 and len(names) > MOST_USUAL_NAMES:
        return set()
    return names
