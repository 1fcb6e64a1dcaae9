"""The endpoint /api/v2/chain."""

from django.http import Http404, HttpRequest, HttpResponse

from direct_indexing.chains.building import Extent, chain_of
from direct_indexing.chains.walking import DOWN, UP
from direct_indexing.ledger.consistent_reads import current_state
from direct_indexing.totals import currencies
from iaticloud.api.interface import Parameters, json_response, parameters_of, public_endpoint
from iaticloud.errors import Refused

_DIRECTIONS = {UP: (UP,), DOWN: (DOWN,), "both": (UP, DOWN)}


@public_endpoint
def chain(request: HttpRequest) -> HttpResponse:
    """The nodes and links of an activity's chain."""
    parameters = Parameters(parameters_of(request))
    identifier = parameters.get("id").strip()
    if not identifier:
        raise Refused("A chain needs an activity's identifier, as id.")
    direction = parameters.get("direction").strip().lower() or "both"
    if direction not in _DIRECTIONS:
        raise Refused(f"direction takes up, down or both, not {direction[:60]}.")
    currency = currencies.checked(parameters.get("currency"))
    found = chain_of(identifier, currency, Extent(_DIRECTIONS[direction], parameters.count("depth", Extent.depth)))
    if found is None:
        raise Http404(f"No activity here has the identifier {identifier[:300]}.")
    is_whole = current_state(["activity"]).is_whole()
    return json_response(found | {"complete": is_whole}, indent=parameters.is_on("indent"))
