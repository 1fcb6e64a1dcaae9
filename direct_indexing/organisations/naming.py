"""Which of the names that stand beside an organisation's references can be believed. Many are misplaced."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

from direct_indexing.organisations.evidence import Evidence
from direct_indexing.organisations.names import are_alike, is_damaged, name_key, share_a_word

# A reference that has more names, none more usual than the rest, is a catch-all.
MOST_USUAL_NAMES = 3
# So is one that has this many, if they have nothing in common. Two may be a translation.
UNRELATED_NAMES = 3
# A reporter that misnames more publishers than this is not believed alone.
MOST_SLIPS = 2


@dataclass(frozen=True)
class Naming:
    """The names that can be believed of one organisation."""

    names: list[str]  # one spelling of each, the best first
    doubted: list[str]  # the other names that stand beside its references
    own: set[str]  # the keys of those that it gives itself
    usual: set[str]  # the keys of its own or, if it publishes nothing, of those that most reporters give it
    reporters: dict[str, set[str]]  # who gives each name, by its key


class Namer:
    """Weighs names by who gives them. `key_of` gives the key by which a reference goes."""

    def __init__(self, evidence: Evidence, key_of: Callable[[str], str]) -> None:
        self._evidence, self._key_of = evidence, key_of
        self._careless = set(map(key_of, _careless_reporters(evidence)))
        self._publishers_names = {name_key(name) for names in evidence.own_names.values() for name in names}

    def naming(self, references: list[str]) -> Naming:
        """The names of the organisation that has these references."""
        itself = self._key_of(references[0])
        own = {name for each in references for name in self._evidence.own_names.get(each, ())}
        given = [pair for each in references for pair in self._evidence.given_names.get(each, ())]
        reporters: dict[str, set[str]] = defaultdict(set)
        for name, reporter in given:
            reporters[name_key(name)].add(self._key_of(reporter))
        present = self._evidence.own_names.get(itself, ())

        def rank(name: str) -> tuple[object, ...]:
            return is_damaged(name), name not in present, name not in own, -len(reporters[name_key(name)]), name

        spellings: dict[str, str] = {}
        for name in sorted({name for name, _ in given}, key=rank):
            spellings.setdefault(name_key(name), name)
        own_keys = set(map(name_key, own))
        usual = own_keys or _most_given(reporters, spellings)
        usual_names = [spellings[key] for key in usual]

        def is_believed(key: str) -> bool:
            if key in usual or len(reporters[key]) > 1:
                return True
            if key in self._publishers_names:
                return False
            # Publishers often put their own reference beside a partner's name.
            is_suspect = itself in reporters[key] or not self._careless.isdisjoint(reporters[key])
            return _is_another_name(spellings[key], usual_names, len(spellings) <= MOST_USUAL_NAMES and not is_suspect)

        believed = [name for key, name in spellings.items() if is_believed(key)]
        doubted = [name for name in spellings.values() if name not in believed]
        return Naming(believed, doubted, own_keys, usual, reporters)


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
    return may_differ and bool(usual_names) and not any(share_a_word(name, usual) for usual in usual_names)


def _most_given(reporters: Mapping[str, set[str]], spellings: Mapping[str, str]) -> set[str]:
    """The keys of the names that most reporters give, or none if the reference is a catch-all."""
    most = max(map(len, reporters.values()), default=0)
    keys = {key for key, giving in reporters.items() if len(giving) == most}
    if most == 1 and _are_of_a_catch_all([spellings[key] for key in keys]):
        return set()
    return keys


def _are_of_a_catch_all(names: list[str]) -> bool:
    if len(names) > MOST_USUAL_NAMES:
        return True
    are_related = any(share_a_word(one, other) or share_a_word(other, one) for one, other in combinations(names, 2))
    return len(names) >= UNRELATED_NAMES and not are_related
