"""How text becomes the words of the index. Solr reads these tables from its config set, and `words` follows them.

Only parts that every Solr has are used, so a cluster needs no module, such as ICU, to be switched on.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain

# In a query, `girlʭgirls` stands for either word, in a phrase too. It is a letter, so the tokenizer keeps it.
EITHER = "\u02ad"

# A fixed edition, as the tables are part of a schema's version, which must not change with Python's.
_UNICODE = unicodedata.ucd_3_2_0
# Alphabets, their presentation forms, and the bold and italic letters of mathematics.
_ALPHABETS = ((0xAA, 0x1FFF), (0xFB00, 0xFDFB), (0xFE70, 0xFF9D), (0x1D400, 0x1D7FF))
# Marks that writers may leave out. The vowel signs of India and South-East Asia are spelling, and stay.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f"
    "\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0730-\u074a\u093c\u09bc\u0a3c\u0abc\u0b3c\u135d-\u135f\u1dc0-\u1dff]"
)
_INVISIBLE = "\u00ad\u061c\u180e\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2061\u2062\u2063"
# These stand between words as often as inside one, so the index holds the parts and the whole.
ZERO_WIDTH_SPACES = "\u200b\ufeff"
_APOSTROPHES = "\u2018\u2019\u02bc\u00b4`\uff07"
_SEPARATORS = ".:_\uff0e\uff1a\uff3f"
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øðđħıłŧŋɓɗƙƴɛɔəґىیېکةٱ", "oddhiltnbdkyeoaгيييكها", strict=True))
)
# French, then Italian.
_ELIDED = (
    *("c", "d", "j", "l", "m", "n", "qu", "s", "t", "jusqu", "lorsqu", "puisqu", "quoiqu"),
    *("all", "coll", "dall", "dell", "nell", "quell", "quest", "sull", "un"),
)
_IDEOGRAPHS = "\u3040-\u309f\u3400-\u9fff"
_VOWEL_SIGNS = (
    "\u0900-\u0963\u0971-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ecd\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3"
)
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|(?:[^\W_{_IDEOGRAPHS}]|[{_VOWEL_SIGNS}]|(?<=\d)[.,](?=\d))+")
_ARTICLE_OR_POSSESSIVE = re.compile(rf"(?<![^\W_])(?<!\w')(?:{'|'.join(_ELIDED)})'(?=[^\W_])|(?<=[^\W_])'s(?![^\W_])")


def fold(text: str) -> str:
    """Returns the text in lower case, without accents or invisible characters."""
    if text.isascii():
        return text.lower().replace("`", "'")
    return text.translate(_folding()).lower()


def words(text: str) -> list[str]:
    """Returns the words that Solr finds in a text, in order."""
    return _WORD.findall(_ARTICLE_OR_POSSESSIVE.sub(" ", fold(text)))


@cache
def config_files() -> dict[str, str]:
    """Returns the files that the text type of `config/types.xml` names."""
    separators = dict.fromkeys(_SEPARATORS, " ") | dict.fromkeys(ZERO_WIDTH_SPACES, "_")
    # The longer rule wins, which keeps 1.5 whole.
    decimals = {f".{digit}": f".{digit}" for digit in range(10)}
    return {
        "folding.txt": _mapping_file({chr(code): plain for code, plain in _folding().items()}),
        "separators.txt": _mapping_file(separators | decimals),
        "elided.txt": "\n".join(_ELIDED),
        "digits.txt": ". => DIGIT\n\\u002C => DIGIT\n",
    }


@cache
def _folding() -> dict[int, str]:
    table = {}
    for character in _characters(_ALPHABETS):
        plain = _plain(character)
        if plain != character:
            table[ord(character)] = plain
    return table | dict.fromkeys(map(ord, _INVISIBLE), "") | dict.fromkeys(map(ord, _APOSTROPHES), "'")


def _characters(ranges: Iterable[tuple[int, int]]) -> Iterator[str]:
    return map(chr, chain.from_iterable(range(first, last + 1) for first, last in ranges))


def _plain(character: str) -> str:
    if _ACCENTS.match(character):
        return ""
    category = _UNICODE.category(character)
    if category == "Nd":
        return str(_UNICODE.decimal(character))
    if not category.startswith("L"):
        return character
    bare = _ACCENTS.sub("", _UNICODE.normalize("NFKD", character)).casefold()
    plain = _UNICODE.normalize("NFC", bare).translate(_PLAIN_LETTERS)
    # Thai and Lao write one vowel that Unicode would take apart, and a few ligatures are whole sentences.
    return plain if plain.isalpha() else character


def _mapping_file(replacements: Mapping[str, str]) -> str:
    return "".join(f'"{_escaped(source)}" => "{_escaped(target)}"\n' for source, target in replacements.items())


def _escaped(text: str) -> str:
    units = text.encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
