"""The engine for TeX: `\\bibitem` and `\\reference` lists, and the `.bbl` files of BibTeX, biblatex and amsrefs."""

import re
from collections.abc import Iterator

from reference_pipeline.parsing import marks
from reference_pipeline.parsing.lines import HEADING
from reference_pipeline.parsing.papers import Citation
from reference_pipeline.reference import Reference
from reference_pipeline.text.cleaning import tidy, unescape
from reference_pipeline.text.latex import GROUP, MACROS, as_text

# Records that passed through other programs have sometimes lost the backslash.
_LOST_BACKSLASH = re.compile(r"bibitem(?<![\w\\]bibitem)(?= ?[{\[])")
_ITEM = re.compile(r"\\(bibitem|harvarditem|reference|refb|refitem|rfr|(?:entry|bib)(?=\{))(?![A-Za-z@])")
_PLAIN_ITEM = re.compile(r"\\item(?![A-Za-z@])")
_HEADING = re.compile(rf"\\(?:(?:sub)?section|chapter)\*?\{{{HEADING}\}}", re.I)
_SWITCHED_OFF = re.compile(
    r"\\iffalse\b(?:(?!\\if|\\else\b).)*?\\fi\b|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)", re.S
)
# Inside an address, %26 is no comment.
_COMMENT = re.compile(r"%(?<!\\%)(?!(?<=[^\s{}%]%)(?:[0-9A-F]{2}|[23][a-f])).*\n?[ \t]*")
_DEFINITION = re.compile(
    rf"\\(?:def\s*|(?:re)?newcommand\*?\s*|providecommand\*?\s*)\{{?\\([A-Za-z@]+)\}}?((?:\s*\[\d\]|#\d)*)\s*({GROUP})"
)
_END = re.compile(
    r"\\end\s*\{(?:\w*bibliography|references|document|description|enumerate|itemize|list)\}|\\endentry|\n[-=]{10,}\s*\n"
)
_LABEL = re.compile(rf"\s*\[(?:[^\[\]{{}}]++|{GROUP}|\[[^\[\]]*+\])*+\]")
_KEY = re.compile(r"\s*\{[^{}]*\}")
# After \reference, braces hold a key, a surname or the whole reference.
_REFERENCE_KEY = re.compile(r"\s*\{(?:[^\s{}]*[\d:][^\s{}]*|[a-z]*)\}(?!\s*,)")
_TRAILING_KEY = re.compile(r"(?<=\) )\{[a-z]+\d\d[a-z]?\}")
_KEYS_AFTER = {"bibitem": 1, "harvarditem": 3, "bib": 2}
_DOI_LINK = re.compile(r"(?:doi\.org/|\\doibase\s*|\\mn@doi\s*(?:\[[^\[\]]*\])?\s*\{)(10\.[^\s{}]+)")
_ARXIV_LINK = re.compile(r"arxiv\.org/abs/[^\s{}]+")
_AMSREFS_FIELD = re.compile(rf"\b(\w++) *+= *+({GROUP})")
_BIBLATEX_FIELD = re.compile(rf"\\field\{{(\w+)\}}({GROUP})|\\verb\{{(doi|eprint)\}}\s*\\verb (\S+)")
_BIBLATEX_AUTHORS = re.compile(r"\\name\{author\}(.*?)(?=\\(?:name|list|strng|field)\b|\Z)", re.S)
_BIBLATEX_NAME = re.compile(rf"\b(family|giveni)=({GROUP})")


def has_items(text: str) -> bool:
    """Returns whether the text holds a TeX reference list."""
    return bool(_ITEM.search(text) or _LOST_BACKSLASH.search(text) or _plain_list(text))


def _plain_list(text: str) -> str:
    """A list of `\\item`s. In a whole document, only a heading shows that they are references."""
    if "\\item" not in text:
        return ""
    *before, listed = _HEADING.split(text)
    return listed if _PLAIN_ITEM.search(listed) and (before or "\\begin{document}" not in text) else ""


def citations(text: str) -> list[Citation]:
    """Returns the items of a TeX reference list, as plain text."""
    text = _LOST_BACKSLASH.sub(r"\\bibitem", _SWITCHED_OFF.sub("", _COMMENT.sub(" ", unescape(text))))
    # The journals' own names are better than a document's definitions of them, which are often more macros.
    defined = {
        name: body
        for name, parameters, body in _DEFINITION.findall(text)
        if not parameters and name not in MACROS and not re.search(r"\\[A-Za-z@]{3}", body) and len(body) < 300
    }
    found = []
    for command, body in _items(_DEFINITION.sub("", text)):
        reference = _FIELDED[command](body) if command in _FIELDED else _printed(body, defined)
        if any(map(str.isalnum, reference.text)):
            found.append(Citation(reference, " ".join(body.split())))
    return found


def _items(text: str) -> Iterator[tuple[str, str]]:
    pieces = _ITEM.split(text if _ITEM.search(text) else _PLAIN_ITEM.sub(r"\\reference", _plain_list(text)))
    for command, body in zip(pieces[1::2], pieces[2::2], strict=True):
        body = _END.split(body, maxsplit=1)[0]
        keys = [_KEY] * _KEYS_AFTER[command] if command in _KEYS_AFTER else [_REFERENCE_KEY]
        for argument in (_LABEL, *keys):
            if found := argument.match(body):
                body = body[found.end() :]
        yield command, body


def _printed(body: str, defined: dict[str, str]) -> Reference:
    text = tidy(as_text(_TRAILING_KEY.sub("", body), defined)).lstrip(". ")
    # Many styles give an identifier only as the target of a link.
    link, eprint = _DOI_LINK.search(body), _ARXIV_LINK.search(body)
    doi = marks.doi_in(link[1].replace("\\", "")) if link else ""
    return Reference(text, doi=doi, arxiv=marks.arxiv_in(eprint[0]) if eprint else "")


def _biblatex(body: str) -> Reference:
    given = {name or verbatim: as_text(value) or raw for name, value, verbatim, raw in _BIBLATEX_FIELD.findall(body)}
    names = _BIBLATEX_AUTHORS.search(body)
    listed = names[1].replace("\\bibinitdelim", " ").replace("\\bibinithyphendelim", ".-") if names else ""
    return _of_fields([value for _, value in _BIBLATEX_NAME.findall(listed)], given)


def _amsrefs(body: str) -> Reference:
    given = _AMSREFS_FIELD.findall(body)
    authors = [value for name, value in given if name == "author"]
    return _of_fields(authors, {name: as_text(value) for name, value in reversed(given)})


def _of_fields(names: list[str], given: dict[str, str]) -> Reference:
    fields = {
        "authors": ", ".join(map(as_text, names)),
        "year": given.get("year") or given.get("date", "")[:4],
        "title": given.get("title", ""),
        "journal": given.get("journaltitle") or given.get("journal") or given.get("booktitle", ""),
        "volume": given.get("volume", ""),
        "page": (given.get("pages") or given.get("eid", "")).partition("-")[0],
        "doi": given.get("doi", ""),
        "arxiv": marks.arxiv_in(f"arXiv:{given.get('eprint', '')}"),
    }
    fields = {name: tidy(value) for name, value in fields.items()}
    return Reference(", ".join(filter(None, fields.values())), **fields)


_FIELDED = {"entry": _biblatex, "bib": _amsrefs}
