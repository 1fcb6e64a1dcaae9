"""The converter in the API."""

from django.http import Http404, HttpRequest, HttpResponse

from iaticloud.api.interface import Endpoint, Example, Parameter, json_response, public_endpoint
from iaticloud.errors import Refused
from legacy_currency_convert.converting import amounts

_ARGUMENTS = (
    Parameter("amount", "The amount.", "number"),
    Parameter("from", "Its currency, such as EUR."),
    Parameter("to", "The currency wanted."),
    Parameter("date", "The day, such as 2020-03-15."),
)
LONGEST_PARAMETER = 64


@public_endpoint
def convert(request: HttpRequest) -> HttpResponse:
    try:
        return json_response(amounts.convert(*(_parameter(request, each.name) for each in _ARGUMENTS)))
    except amounts.NotConverted as error:
        raise Http404(str(error)) from None


def _parameter(request: HttpRequest, name: str) -> str:
    given = request.GET.getlist(name) + request.POST.getlist(name)
    if len(given) != 1 or not 0 < len(given[0]) <= LONGEST_PARAMETER:
        example = "amount=100&from=EUR&to=USD&date=2020-03-15"
        raise Refused(f"Give {name} once, in up to {LONGEST_PARAMETER} characters, as in {example}.")
    return given[0]


ENDPOINTS = [
    Endpoint("convert", convert, "An amount in another currency, with the rate, source and month used.", _ARGUMENTS)
]
EXAMPLES = [Example("Convert a currency", "convert", "amount=100", "from=EUR", "to=USD", "date=2020-03-15")]
