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
_INNER_DETAIL = re.compile(
    r"Solr answered \d+: |Error from server at \S+ ?|\b(org\.apache|java)\.[\w.$]+:? ?|\w+://\S+"
    r"|\b[\w.-]+:\d+_solr\b|\b\d+\.\d+\.\d+\.\d+(:\d+)?|\bfromIndex=\S+|\b\w+_[0-9a-f]{8}_\w+|__whole|\n.*",
    re.DOTALL,
)


def mistake_in(error: SolrError) -> str:
    """What the client did wrong, or nothing when the fault is ours."""
    if (isinstance(error, SolrRejected) and error.status == 400) or _MISTAKES.search(str(error)):
        return _INNER_DETAIL.sub("", str(error))[:LONGEST_MESSAGE].strip() or "Solr could not run the query."
    return ""
