"""Compares the numbers of a citation with a record's place: its volume and first page."""

from rapidfuzz.distance import OSA

from reference_pipeline.resolving import journals, meetings
from reference_pipeline.resolving.citation import Citation, Figure
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.verdicts import Issue, Page, Volume

# Papers submitted together are printed together, so a page this close is more likely a companion than a slip.
NEIGHBOURING_PAGES = 60


def compare(citation: Citation, record: MatchRecord, title: range) -> tuple[Volume | None, Page | None]:
    """Returns the verdicts on the volume and the page. Numbers in the title, or in a meeting's name, do not count.

    `volume` and `page` are the figures that agree with the record. `cited_volume` and `cited_page` are those that
    look like a volume and a page, by which a difference is judged.
    """
    figures = _telling_figures(citation, record, title)
    cited_volume, cited_page = _among(figures, citation.volume), _among(figures, citation.page)
    if not record.volumes and not record.pages:
        return _volume_of_placeless(cited_volume, cited_page, record, title), None
    volume, later = _find_volume(figures, record)
    page = _find_page(later, volume, record)
    if cited_volume and cited_page:
        # A cited volume that equals the record's page, or the other way round, is chance.
        if page is cited_volume:
            page = None
        if volume is cited_page and not page:
            volume = None
    cited_page = _likely_page(cited_page, later if volume else [], citation, record)
    if not record.volumes and cited_volume and not cited_volume.role and not cited_page:
        cited_volume, cited_page = None, cited_volume  # a lone number, where there are no volumes
    return _volume(volume, page, cited_volume, cited_page, record), _page(volume, page, cited_page, citation, record)


def compare_issue(citation: Citation, record: MatchRecord) -> Issue | None:
    """Returns the verdict on the issue, if the record has one and the citation says which number is its own."""
    cited = [figure.digits for figure in citation.figures if figure.role == "issue"] if record.issue else []
    if not cited:
        return None
    return Issue.SAME if record.issue in cited else Issue.DIFFERENT


def _telling_figures(citation: Citation, record: MatchRecord, title: range) -> list[Figure]:
    """The citation's figures, without those that belong to the title or to the meeting's name."""
    figures = [figure for figure in citation.figures if figure.at not in title]
    if record.doctype == "inproceedings" and title:
        in_name = meetings.own_numbers(record)
        return [figure for figure in figures if figure.role == "page" or figure.digits not in in_name]
    return figures


def _volume_of_placeless(
    cited_volume: Figure | None, cited_page: Figure | None, record: MatchRecord, title: range
) -> Volume | None:
    """A record with neither volume nor page is unlikely to be a work that is cited with both."""
    if not cited_volume or not cited_page:
        return None
    follows_title = bool(title) and cited_volume.at == title.stop
    if record.doctype == "book" and (follows_title or cited_page.role == "page"):
        return None  # they say where in the book to look
    return Volume.NOT_IN_RECORD


def _among(figures: list[Figure], figure: Figure | None) -> Figure | None:
    return figure if figure in figures else None


def _find_volume(figures: list[Figure], record: MatchRecord) -> tuple[Figure | None, list[Figure]]:
    """The first figure that is the record's volume, and the figures that may then be its page."""
    others = [each for each in figures if each.role != "volume"]
    for volume in figures:
        if volume.digits in record.volumes and volume.role != "page":
            return volume, [each for each in others if each.at > volume.at or each.role == "page"]
    return None, others


def _find_page(figures: list[Figure], volume: Figure | None, record: MatchRecord) -> Figure | None:
    for figure in reversed(figures):
        if figure.digits in record.pages and (figure.role != "issue" or not volume):
            return figure
    return None


def _volume(
    volume: Figure | None, page: Figure | None, cited: Figure | None, cited_page: Figure | None, record: MatchRecord
) -> Volume | None:
    if volume or (cited and cited_page and _is_dated_volume(cited, record)):
        return Volume.SAME
    if not cited or cited is page:
        return None
    if not record.volumes:
        return Volume.NOT_IN_RECORD
    return Volume.TYPO if any(_is_slip(cited.digits, each) for each in record.volumes) else Volume.DIFFERENT


def _page(
    volume: Figure | None, page: Figure | None, cited: Figure | None, citation: Citation, record: MatchRecord
) -> Page | None:
    if page:
        return Page.SAME if _same_letters(citation, page, record) else Page.ANOTHER_LETTER
    if not cited:
        return Page.NOT_CITED if record.pages and not volume else None
    if not record.pages:
        return Page.NOT_IN_RECORD
    first, last, number = int(record.pages[0][:18]), int(record.last_page[:18] or 0), int(cited.digits)
    if cited.letters == record.page_letters and first < number <= last < first + 500:
        return Page.INSIDE
    is_slip = _is_slip(cited.digits, record.pages[0]) and abs(number - first) > NEIGHBOURING_PAGES
    return Page.TYPO if is_slip else Page.DIFFERENT


def _likely_page(
    cited: Figure | None, after_volume: list[Figure], citation: Citation, record: MatchRecord
) -> Figure | None:
    """The cited page, unless it is an issue, the year again, or the issue that opens a six-digit article number."""
    if not cited:
        return next((each for each in after_volume if each.role != "issue"), None)
    issues = [page[:-4] for page in record.pages if len(page) in (5, 6) and not record.last_page]
    return None if cited.role == "issue" or cited.digits in (str(citation.year), *issues) else cited


def _is_dated_volume(figure: Figure, record: MatchRecord) -> bool:
    """Journals that number their issues by month are cited by 2011, by 1107 or by 7."""
    months = [f"{record.year % 100}{volume:0>2}".lstrip("0") for volume in record.volumes]
    return bool(months) and figure.digits in (str(record.year), *months)


def _same_letters(citation: Citation, page: Figure, record: MatchRecord) -> bool:
    """L24 is not page 24, unless the journal's name carries the L. Other letters are often left out."""
    if page.letters and record.page_letters:
        return page.letters == record.page_letters
    if record.page_letters == "l":
        last = citation.tokens[citation.venue[-1]] if citation.venue else ""
        return last in journals.LETTERS or last == f"{record.stem}l"
    return page.letters != "l"


def _is_slip(cited: str, right: str) -> bool:
    return max(len(cited), len(right)) > 1 and OSA.distance(cited, right) == 1
