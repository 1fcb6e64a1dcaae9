import orjson
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from iaticloud.api.select import public_core, select
from iaticloud.errors import Refused
from solr.errors import SolrRejected, SolrUnavailable


def json_response(body: object, status: int = 200) -> HttpResponse:
    return HttpResponse(orjson.dumps(body), content_type="application/json", status=status)


def error_response(message: str, status: int) -> HttpResponse:
    return json_response({"error": {"msg": message, "code": status}}, status)


@require_safe
def search(request: HttpRequest, core: str) -> HttpResponse:
    parameters = [(name, value) for name, values in request.GET.lists() for value in values]
    try:
        return json_response(select(public_core(core), parameters))
    except (Refused, SolrRejected) as error:
        return error_response(str(error), 400)
    except SolrUnavailable:
        return error_response("Search is unavailable. Try again shortly.", 503)
