"""Serves a page within the API's limits, from one state of the index, and words its failures."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from direct_indexing.ledger.consistent_reads import read_one_state
from iaticloud.api.interface import TooSlow, View, public_endpoint
from iaticloud.errors import IndexChanging, Refused
from solr.errors import SolrError

logger = logging.getLogger(__name__)

CORES_READ = ("activity", "transaction", "flow")
POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def page(view: Callable[..., HttpResponseBase]) -> View:
    """Decorate a view with the API's limits and compression, and with failures as pages."""

    @public_endpoint
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            response = read_one_state(lambda state: view(request, **arguments), CORES_READ)
        except Http404 as error:
            response = _message(request, 404, f"{view.__name__.capitalize()} not found", str(error))
        except TooSlow:
            response = _message(request, 504, "This search took too long", "Add a word or a filter, and try again.")
        except IndexChanging as error:
            response = _message(request, 503, "The data is being updated", str(error))
            response["Retry-After"] = "30"
        except Refused as error:
            response = _message(request, 400, "This address has a mistake", str(error))
        except (SolrError, OperationalError) as error:
            logger.warning("The explorer could not answer: %s", error)
            response = _message(request, 503, "Search is unavailable", "Please try again in a few minutes.")
            response["Retry-After"] = "30"
        response["Content-Security-Policy"] = POLICY
        return response

    return guarded


def _message(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    return render(
        request, "explorer/shared/message.html", {"title": title, "text": text, "status": status}, status=status
    )
