"""LaTeX as plain text, with the macros of journals and bibliography styles."""

import re
import unicodedata

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdckb",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331",
        strict=True,
    )
)
_WORDS = """
    i i|j j|l ł|L Ł|o ø|O Ø|ss ß|aa å|AA Å|ae æ|AE Æ|oe œ|OE Œ|etal et al.|etalchar |bysame ---|ldots ...|dots ...|
    textendash -|textemdash -|textquotesingle '|textquoteright '|textquoteleft '|textquotedblleft "|textquotedblright "|
    textquotedbl "|sim ~|times x|textunderscore _|slash /|BBA &|amp &|BOthers et al.|bibrangedash -|bibinitperiod .|
    aj AJ|apj ApJ|apjl ApJL|apjs ApJS|aap A&A|aaps A&AS|aapr A&A Rev.|araa ARA&A|apss Ap&SS|mnras MNRAS|mn MNRAS|
    pasp PASP|pasj PASJ|pasa PASA|nat Nature|sci Science|baas BAAS|iaucirc IAU Circ.|icarus Icarus|jcap JCAP|
    pra Phys. Rev. A|prb Phys. Rev. B|prc Phys. Rev. C|prd Phys. Rev. D|pre Phys. Rev. E|prl Phys. Rev. Lett.|
    physrep Phys. Rep.|ssr Space Sci. Rev.|solphys Sol. Phys.|sovast Soviet Ast.|procspie Proc. SPIE|ao Appl. Opt.|
    jgr J. Geophys. Res.|grl Geophys. Res. Lett.|planss Planet. Space Sci.|gca Geochim. Cosmochim. Acta|
    jcp J. Chem. Phys.|jqsrt JQSRT|qjras QJRAS|actaa Acta Astron.|na New Astron.|nar New Astron. Rev.|azh AZh|
    rmxaa Rev. Mexicana Astron. Astrofis.|memsai Mem. Soc. Astron. Italiana|memras MmRAS|zap ZAp|
    aplett Astrophys. Lett.|
    bain Bull. Astron. Inst. Netherlands|nphysa Nucl. Phys. A|physscr Phys. Scr.|fcp Fund. Cosmic Phys.|skytel S&T|
    ndash -|BBOQ "|BBCQ "|BCBT ,|BCBL ,|BPBI .|BHBI .-|BOthersPeriod et al.|BPG p.|BPGS pp.|BVOL Vol.|BNUM No.|
    BED Ed.|BEDS Eds.|BIn In|
    doi doi:|dodoi doi:|doibase doi:|doarXiv arXiv:|arxiv arXiv:|bibnamedelima  |bibnamedelimb  |bibnamedelimi  |
"""
MACROS = {name: words for entry in _WORDS.split("|") for name, _, words in [entry.lstrip().partition(" ")] if name}
_SYMBOLS = {symbol: symbol for symbol in "&%#_"} | dict.fromkeys(" \n\t\\,;:", " ")
# Declarations and spacing, which print nothing.
_SILENT = frozenset(
    "it bf em rm sl sc tt sf itshape bfseries scshape upshape rmfamily ttfamily normalfont small footnotesize "
    "scriptsize protect relax newblock newpage newline par noindent unskip ignorespaces nobreak allowbreak "
    "linebreak break hfill quad qquad space xspace smallskip medskip bigskip BibitemOpen EOS urlprefix "
    "BIBentryALTinterwordspacing BIBentrySTDinterwordspacing EndOfBibitem endbibitem mciteBstWouldAddEndPuncttrue "
    "mciteBstWouldAddEndPunctfalse mcitedefaultmidpunct mcitedefaultendpunct mcitedefaultseppunct".split()
)
GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}"
# Macros whose first argument is not printed.
_UNPRINTED = re.compile(
    r"\\(?:label|pageref|ref|index|bibinfo|bibfield|BibitemShut|bibitemShut|[vh]space\*?|begin|end|selectlanguage"
    r"|bibAnnoteFile|MR|APACinsertmetastar|APACref[ab]title|PrintBackRefs"
    rf"|BIBforeignlanguage|noopsort)\s*{GROUP}|\\(?:[hv]skip|kern|penalty)\s*-?[\d.]+(?:e[mx]|pt|cm|mm)?"
    r"(?:\s+(?:plus|minus)\s+[\d.]+[a-z]{2}){0,2}"
)
_LINK = re.compile(r"\\(?:href|Eprint)(?:@noop)?\s*\{([^{}]*)\}")
_MNRAS_DOI = re.compile(r"\\mn@doi\s*(?:\[([^\[\]]*)\])?\s*\{[^{}]*\}")
_MNRAS_EPRINT = re.compile(r"\\mn@eprint\s*\{([^{}]*)\}\s*")
_ACCENTED = re.compile(r"\\(?:([`'^~=.\"])|([urHvdckb])(?![A-Za-z]))\s*(\{\s*)?(?:\\([ij])\b\s*|([A-Za-z]))(?(3)\s*\})")
_MACRO = re.compile(r"\\([A-Za-z@]+)(\s*)(\{?)|\\(.?)", re.S)
# \Journal{PRD}{12}{101}{2001}: whatever the macro prints, it keeps its numbers apart.
_NEXT_ARGUMENT = re.compile(r"\}\{(?=[A-Z]?\d)")
_TIE = re.compile(r"(?<![/\\])~")
_UNPRINTED_CHARACTERS = str.maketrans("", "", "{}$")
_DASH = re.compile(r"(?<=\w)--(?=\w)")


def as_text(latex: str, defined: dict[str, str] | None = None) -> str:
    """Returns what the LaTeX would print. `defined` has the document's own macros."""
    if defined:
        latex = re.sub(r"\\([A-Za-z]+)", lambda macro: defined.get(macro[1], macro[0]), latex)
    if "\\" in latex:
        latex = _MNRAS_EPRINT.sub(r"\1:", _MNRAS_DOI.sub(r"\1", _LINK.sub("", _UNPRINTED.sub("", latex))))
        latex = _NEXT_ARGUMENT.sub("}, {", _ACCENTED.sub(_accented, latex))
    text = _MACRO.sub(_expanded, _TIE.sub(" ", latex)).translate(_UNPRINTED_CHARACTERS)
    return _DASH.sub("-", text).replace("``", '"').replace("''", '"')


def _accented(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", (found[4] or found[5]) + _ACCENTS[found[1] or found[2]])


def _expanded(found: re.Match[str]) -> str:
    name, space, argument, symbol = found.groups()
    if not name:
        return _SYMBOLS.get(symbol, "")
    if name in _SILENT:
        return " " if space or name == "newblock" else ""
    if (words := MACROS.get(name)) is not None:
        is_letter = len(name) <= 2 and len(words) == 1
        return words if is_letter or words.endswith(":") else words + space
    # With an argument, an unknown macro is a style. Alone, its name is the best guess at what it prints.
    return "" if argument else name + space
