"""Decides which organisation keys are one organisation. The result depends on the claims, never on their order."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum

from direct_indexing.organisations import register
from direct_indexing.organisations.evidence import Evidence
from direct_indexing.organisations.names import (
    is_a_country,
    is_a_remark,
    is_common,
    is_family_name_of,
    name_key,
    names_within,
    untidiness,
)
from direct_indexing.organisations.naming import Namer

# The channel codes of single NGOs, partnerships, multilaterals and institutes. Other numbers are publishers' own.
_CHANNEL_CODE = re.compile(r"(?:XM-DAC-|DAC-)?((?:2[1-3]|3[0-2]|4[1-7]|51)\d{3})", re.ASCII)
# These stand for any national member of Oxfam, Save the Children or the Red Cross.
_FAMILY_CODES = ("22501", "22502", "23501")
_KIND_IN_A_COUNTRY = re.compile(r"[A-Z]{2}-1[12]00\d")
_ACTIVITY_IDENTIFIER = re.compile(r"(?P<reporter>.+?)-\d{5,}(-|$)")
_WITH_AGENCY = re.compile(r"[A-Z]{2}-\S+")
# A publisher that claims more former references has put activities' identifiers there.
MOST_FORMER_REFERENCES = 5
# When this many reporters agree on whose a name is, another that stands alone has made a slip.
AGREEING_REPORTERS = 3


class Reason(StrEnum):
    DAC = "a form of the same DAC code"
    FORMER = "a former reference, by its own account"
    NAME = "a name that the data ties to it alone"
    SPELLING = "the same name, but for case, accents or punctuation"
    OPERATOR = "merged by the operator"


def dac_forms(reference: str) -> list[str]:
    """The ways to write a reference that is a specific DAC channel code, the standard one first; or else none."""
    match = _CHANNEL_CODE.fullmatch(reference)
    if not match or match[1] in _FAMILY_CODES:
        return []
    return [f"XM-DAC-{match[1]}", match[1], f"DAC-{match[1]}"]


def _forms(reference: str) -> list[str]:
    return dac_forms(reference) or [reference]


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
        self._join_dac_forms()
        self._join_former_references()
        for key, into in sorted(merges.items()):
            self._join(key, into, Reason.OPERATOR)
        namer = Namer(evidence, self.key_of)
        self.namings = {key: namer.naming(forms) for key, forms in self._grouped(evidence.references).items()}
        self._join_names()
        self._join_spellings()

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
        namer = Namer(self._evidence, self.key_of)
        claimed = {reporter: self._plausible_former(reporter) for reporter in sorted(self._evidence.former)}
        # A claim to one form of a DAC code is a claim to them all.
        claimants = defaultdict(set)
        for reporter, references in claimed.items():
            for former in references:
                claimants[_forms(former)[0]].add(self.key_of(reporter))
        for reporter, references in claimed.items():
            in_use = [former for former in references if former in self._evidence.given_names]
            for former in references:
                if former in self._decided or reporter in self._splits:
                    continue
                still_reports = any(form in self._evidence.publishers for form in _forms(former))
                may_be_a_merger = former in in_use and len(in_use) > 1
                is_proven = not (still_reports or may_be_a_merger) or self._is_same_publisher(former, reporter, namer)
                if is_proven and len(claimants[_forms(former)[0]]) == 1:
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

    def _is_same_publisher(self, former: str, reporter: str, namer: Namer) -> bool:
        """Whether one publisher's files report under both references, or the two go by the same name."""
        publishers = self._evidence.publishers
        if any(not publishers.get(form, set()).isdisjoint(publishers.get(reporter, ())) for form in _forms(former)):
            return True
        return not namer.naming(_forms(former)).usual.isdisjoint(namer.naming([reporter]).own)

    def _join_names(self) -> None:
        bearers = self._bearers()
        split_names = set(map(name_key, self._splits))
        for name in sorted(self._evidence.unreferenced - self._decided - self._joined_to.keys()):
            if name_key(name) in split_names or self._is_a_reference_in_use(name):
                continue
            parts = [name] if name_key(name) in bearers else names_within(name)
            parts = [part for part in parts if name_key(part) in bearers]
            likely = sorted({each for part in parts for each in self._without_slips(name_key(part), bearers)})
            if len(likely) == 1 and all(self._stands_for(part, likely[0]) for part in parts):
                self._join(name, likely[0], Reason.NAME)
            else:
                self.doubts += [(name, bearer, "The name also stands beside this reference.") for bearer in likely]

    def _join_spellings(self) -> None:
        """Of the names that no reference has taken, those that are written alike but for case and the like."""
        split_names = set(map(name_key, self._splits))
        spellings = defaultdict(list)
        for name in self._evidence.unreferenced - self._evidence.references:
            if name_key(name) and name_key(name) not in split_names and not self._is_in_several_countries(name):
                spellings[name_key(name)].append(name)
        for _, names in sorted(spellings.items()):
            # One that the operator has merged takes the others with it.
            best, *others = sorted(names, key=lambda name: (name not in self._decided, untidiness(name), name))
            for name in others:
                if name not in self._joined_to:
                    self._join(name, best, Reason.SPELLING)

    def _stands_for(self, name: str, bearer: str) -> bool:
        is_doubtful = self._may_be_a_relative(name, bearer) or self._may_mean_its_family(name, bearer)
        return self._means_one_body(name) and not is_doubtful

    def _may_mean_its_family(self, name: str, bearer: str) -> bool:
        """Whether a lone reporter gives a DAC code the name that another gives to the code which heads its family."""
        naming = self.namings[bearer]
        if not dac_forms(bearer) or name_key(name) in naming.own or len(naming.reporters[name_key(name)]) > 1:
            return False
        heads = {self.key_of(form) for form in _forms(f"{bearer[-5:-3]}000")} - {bearer}
        return any(self.namings[head].reporters.get(name_key(name)) for head in heads & self.namings.keys())

    def _bearers(self) -> dict[str, list[str]]:
        """The organisations that can be believed to have each name, by the name's key."""
        bearers = defaultdict(list)
        for key, naming in self.namings.items():
            if not self._can_bear_names(key):
                continue
            # A code such as 42000 heads a family of institutions, and is often given to one of them.
            heads_a_family = bool(dac_forms(key)) and key.endswith("000")
            for name in map(name_key, naming.names):
                if not heads_a_family or name in naming.own or len(naming.reporters[name]) >= AGREEING_REPORTERS:
                    bearers[name].append(key)
        return bearers

    def _may_be_a_relative(self, name: str, bearer: str) -> bool:
        """Funders put a family's name, or a parent company's, beside the reference of the member that they pay."""
        naming = self.namings[bearer]
        # An intergovernmental body's office in a country is no body of its own.
        if name_key(name) in naming.own or dac_forms(bearer):
            return False
        registered = "" if naming.own else register.name_of(bearer)
        if registered and len(naming.reporters[name_key(name)]) == 1:
            return not register.agrees(name, bearer)
        usual = [each for each in naming.names if name_key(each) in naming.usual]
        return any(is_family_name_of(name, member) for member in (*usual, registered))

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

    def _without_slips(self, name: str, by_name: Mapping[str, list[str]]) -> list[str]:
        """The bearers of a name, less those that a lone reporter gives it against the agreement of several."""
        bearers = by_name[name]
        support = {bearer: len(self.namings[bearer].reporters[name]) for bearer in bearers}
        if max(support.values()) < AGREEING_REPORTERS:
            return bearers
        return [bearer for bearer in bearers if support[bearer] > 1 or name in self.namings[bearer].own]

    def _means_one_body(self, name: str) -> bool:
        if is_a_remark(name):
            return False
        if is_common(name):
            return not self._is_in_several_countries(name)
        return not is_a_country(name)

    def _is_in_several_countries(self, name: str) -> bool:
        """Only a common name has its countries noted."""
        return len(self._evidence.countries.get(name_key(name), ())) > 1
