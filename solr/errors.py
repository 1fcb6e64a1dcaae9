class SolrError(Exception):
    """Anything that went wrong between us and Solr."""


class SolrUnavailable(SolrError):
    """An outage: the same request may succeed later."""


class SolrRejected(SolrError):
    """Solr understood the request and refused it: sending it again will not help."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])
