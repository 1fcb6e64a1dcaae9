"""All that an app may use of the API. The rest of the package is free to change."""

from iaticloud.api.components.shards import SPARE_VALUES
from iaticloud.api.components.sizes import ask_for_facets
from iaticloud.api.csv_options import csv_with_options
from iaticloud.api.formats import Format
from iaticloud.api.protocol.limits import TooSlow
from iaticloud.api.protocol.parameters import Parameters, as_typed
from iaticloud.api.protocol.responses import View, download_response, json_response, parameters_of, public_endpoint
from iaticloud.api.query import operators, syntax, terms
from iaticloud.api.query.syntax import QUOTED, Clause, Group, Term
from iaticloud.api.query.translation import Translator
from iaticloud.api.results.fetching import Results, ask, rows_in_time
