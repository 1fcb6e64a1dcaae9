"""All that an app may use of the API. The rest of the package is free to change.

- To add to the API, declare an Endpoint, Parameter, Example or Dialect in api.py, or a Format in formats.py.
- To write an endpoint, wrap a view in `public_endpoint`, read `parameters_of` its request, and return a response.
- To read a search, parse it with `syntax`, rework its tree with `operators` and `terms`, and give it to a Translator.
- To query Solr within the limits that all queries share, call `ask`, `ask_for_facets` or `rows_in_time`.
"""

from iaticloud.api.components.shards import SPARE_VALUES
from iaticloud.api.components.sizes import ask_for_facets
from iaticloud.api.csv_options import csv_with_options
from iaticloud.api.declarations import Dialect, Endpoint, Example, Parameter
from iaticloud.api.formats import SOLR_XML, Format
from iaticloud.api.protocol.limits import RequestRate, TooBusy, TooSlow, client_of
from iaticloud.api.protocol.parameters import Pairs, Parameters, as_typed
from iaticloud.api.protocol.responses import (
    CORS,
    View,
    download_response,
    error_response,
    json_response,
    parameters_of,
    public_endpoint,
)
from iaticloud.api.query import operators, syntax, terms
from iaticloud.api.query.syntax import QUOTED, Clause, Group, Term
from iaticloud.api.query.translation import Translator
from iaticloud.api.results.fetching import Results, ask, rows_in_time
from iaticloud.api.views import search_core, select_response

__all__ = [
    "CORS",
    "QUOTED",
    "SOLR_XML",
    "SPARE_VALUES",
    "Clause",
    "Dialect",
    "Endpoint",
    "Example",
    "Format",
    "Group",
    "Pairs",
    "Parameter",
    "Parameters",
    "RequestRate",
    "Results",
    "Term",
    "TooBusy",
    "TooSlow",
    "Translator",
    "View",
    "as_typed",
    "ask",
    "ask_for_facets",
    "client_of",
    "csv_with_options",
    "download_response",
    "error_response",
    "json_response",
    "operators",
    "parameters_of",
    "public_endpoint",
    "rows_in_time",
    "search_core",
    "select_response",
    "syntax",
    "terms",
]
