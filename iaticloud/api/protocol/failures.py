"""Tells a client's mistake from an outage, and words it without Solr's inner details."""

import re

from solr.errors import SolrError, SolrRejected

LONGEST_MESSAGE = 400
# Solr answers these mistakes with status 500.
_MISTAKES = re.compile(
    r"too ?many ?(nested)? ?clauses|maxClauseCount|TooComplex|Determinizing|NumberFormat|For input string|SyntaxError"
    r"|Invalid (Date|Number)|IllegalArgument|UnsupportedOperation|unexpected docvalues type",
    re.IGNORECASE,
)
_OUTAGES = re.compile(r"IOException|ServerException|from server|live|connect|time.?out|memory|closed", re.IGNORECASE)
_INNER_DETAIL = re.compile(
    r"Solr answered \d+: |Error from server at \S+ ?|\b(org\.apache|java)\.[\w.$]+:? ?|\bhttps?://\S+/solr\S*"
    r"|\b[\w.-]+:\d+_solr\b|\b\d+\.\d+\.\d+\.\d+:\d+|\b(fromIndex|collection|zkHost|solrUrl)=[^\s,}]+"
    r"|\b\w+_[0-9a-f]{8}_\w+|__whole"
)


def without_inner_detail(text: str) -> str:
    """Returns Solr's message without its addresses, class names and internal names."""
    return _INNER_DETAIL.sub("", text)


def may_be_a_mistake(error: SolrError) -> bool:
    """Returns whether a 500 may be the query's fault, as when a pattern has an open bracket."""
    return str(error).startswith("Solr answered 500") and not _OUTAGES.search(str(error))


def mistake_in(error: SolrError) -> str:
    """What the client did wrong, or nothing when the fault is ours."""
    if (isinstance(error, SolrRejected) and error.status == 400) or _MISTAKES.search(str(error)):
        first_line = str(error).partition("\n")[0][:LONGEST_MESSAGE]
        return without_inner_detail(first_line).strip() or "Solr could not run the query."
    return ""
