"""What all the files together say about who organisations are."""

from collections import defaultdict
from dataclasses import dataclass, field

from direct_indexing.organisations.claims import Claim, Says
from direct_indexing.organisations.names import name_key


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
