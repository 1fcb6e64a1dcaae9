"""British and American spellings."""

import re
from typing import NamedTuple


class Difference(NamedTuple):
    """Letters that differ, between a beginning and an end that match these patterns."""

    before: str
    british: str
    american: str
    after: str = ""


_OUR_STEMS = (
    "arbo|ardo|armo|behavio|cando|clamo|colo|demeano|endeavo|favo|fervo|flavo|harbo|hono|humo|labo|neighbo|odo|"
    "parlo|rigo|rumo|savio|savo|splendo|tumo|vapo|vigo"
)
_RE_STEMS = ".*cent|.*met|.*lit|.*theat|.*fib|calib|meag|somb|spect|lust"
_DOUBLED_L_STEMS = (
    ".*(?:cance|channe|counse|dia|equa|fue|funne|initia|jewe|labe|leve|marsha|marve|mode|pane|peda|signa|tota|trave|"
    "tria|tunne)"
)
_DIFFERENCES = (
    Difference(".{3,}[iy]", "s", "z", "e|ed|er|ing|ingly|able|ation|ational|ationally|ance|ant"),
    Difference(
        f"(?:dis|un|mis|multi|water)?(?:{_OUR_STEMS})", "ur", "r", "|ed|er|ing|al|ally|abl[ey]|ite|ful|less|hood|ly|y"
    ),
    Difference(_RE_STEMS, "re", "er", "|piece|glass"),
    Difference(".*cent", "r", "er", "ed|ing"),
    Difference(".*program", "me", ""),
    Difference("(?:kilo)?gram", "me", ""),
    Difference("(?:de|of)fen|licen|preten", "c", "s", "e|ed|ing|eless"),
    Difference("practi", "s", "c", "e|ed|ing"),
    Difference("(?:cata|dia|ana)log", "ue", ""),
    Difference("catalog", "u", "", "ed|ing"),
    Difference(_DOUBLED_L_STEMS, "ll", "l", "ed|ing|er|or|ist|ous"),
    Difference(".*(?:enro|fulfi)|disti|insti|appa", "l", "ll", "|ment"),
    Difference("insta|ski|wi", "l", "ll", "ment|ful|fully"),
    Difference(".*p", "ae", "e", "d(?:iatr|ic|ia|ophil).*"),
    Difference("h", "ae", "e", "m(?:at|o).+"),
    Difference(".{2,}", "ae", "e", "mia|mic|colog.+|sthe[st].+"),
    Difference("f|c|arch|pal|", "ae", "e", "cal|ces|sarean|olog.+|ontolog.+|tiolog.+"),
    Difference(".+rrh", "oe", "e", "al?"),
    Difference("f|", "oe", "e", "tal|tus|dema|sophag.+|strogen"),
    Difference("man", "oeuvre", "euver"),
    Difference("", "plough", "plow", "|ed|ing"),
    Difference("m|sm", "ou", "o", "ld(?:|ed|ing|y|er|ering)"),
    Difference("sul", "ph", "f", "ur|uric|ate|ide"),
    Difference("s", "c", "k", "eptic.*"),
    Difference("judg|acknowledg|ag|liv|siz|lik", "e", "", "ment|ing|able"),
    Difference("advis", "e", "o", "r"),
    Difference("gr", "e", "a", "y|ywater"),
    Difference("", "aluminium", "aluminum"),
    Difference("", "aeroplane", "airplane"),
    Difference("", "artefact", "artifact"),
    Difference("", "jewellery", "jewelry"),
    Difference("", "mollusc", "mollusk"),
    Difference("", "tyre", "tire"),
    Difference("", "yoghurt", "yogurt"),
)
_REWRITES = [
    (re.compile(f"(?P<before>{difference.before}){written}(?P<after>{difference.after})"), other)
    for difference in _DIFFERENCES
    for written, other in ((difference.british, difference.american), (difference.american, difference.british))
]


def other_spellings(word: str) -> list[str]:
    """How a singular, or a word without number, is spelled across the Atlantic."""
    found = []
    for pattern, letters in _REWRITES:
        if match := pattern.fullmatch(word):
            found.append(match["before"] + letters + match["after"])
    return found
