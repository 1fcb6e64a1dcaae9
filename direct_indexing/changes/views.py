from django.http import HttpRequest, HttpResponseBase

from direct_indexing.changes.listing import NoLongerKept, changes_since
from iaticloud.api.interface import Parameters, error_response, json_response, parameters_of, public_endpoint
from iaticloud.errors import Refused

USUAL_ROWS = 1000
MOST_ROWS = 10_000


@public_endpoint
def changes(request: HttpRequest) -> HttpResponseBase:
    """The activities that were added, changed or removed after a time or a cursor."""
    parameters = Parameters(parameters_of(request))
    for name in parameters.first.keys() - {"since", "cursor", "rows"}:
        raise Refused(f"There is no parameter {name[:100]}. The changes take since, cursor and rows.")
    rows = parameters.count("rows", USUAL_ROWS)
    if rows > MOST_ROWS:
        raise Refused(f"rows can be at most {MOST_ROWS:,}. Go on from the reply's cursor.")
    try:
        return json_response(changes_since(parameters.get("cursor") or parameters.get("since"), rows))
    except NoLongerKept as gone:
        return error_response(str(gone), 410)
