"""/aida/index, /aida/drop, and the draft cores' addresses in the API."""

import logging
import threading
import time
from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt

from direct_indexing.ledger.index_state import LOCK
from direct_indexing.push import draft_cores, drafts, messages, public, tokens
from direct_indexing.push.carrying_out import TASKS, carry_out
from direct_indexing.push.orders import Drop, IdTaken, NoSuchDataset, NotDownloaded, NotIati, Push, SeveralDatasets
from iaticloud.api.interface import error_response, json_response, public_endpoint, search_core
from iaticloud.errors import Refused
from iaticloud.models import Run
from iaticloud.outages import is_outage
from iaticloud.runs.tracking import Cancelled, release_dead
from iaticloud.stack import dispatch

logger = logging.getLogger(__name__)

# A direct request holds one of the web server's threads. Beyond these limits it is queued instead.
_direct_slots = threading.BoundedSemaphore(4)
SECONDS_TO_WAIT_FOR_LEDGER = 120

_FAILURES: tuple[tuple[type[Exception], str, int], ...] = (
    (NotDownloaded, "Error downloading dataset", 500),
    (NotIati, "Dataset invalid", 422),
    (NoSuchDataset, "No dataset found with this id", 500),
    (SeveralDatasets, "Several datasets match", 500),
    (Cancelled, "Cancelled by an operator", 503),
)
_MISTAKES: tuple[tuple[type[Exception], int], ...] = ((messages.Forbidden, 403), (IdTaken, 409), (Refused, 400))


def _aida_view(view: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Takes POST alone, and answers in JSON whatever happens."""

    @csrf_exempt
    @wraps(view)
    def answer(request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return json_response({"error": "Invalid request, must be POST"}, 400)
        try:
            return view(request)
        except Exception as error:
            return _failure(error)

    return answer


def _failure(error: Exception) -> HttpResponse:
    if isinstance(error, dispatch.QueueDown) or is_outage(error):
        logger.warning("A push failed: %s", error)
        return json_response({"status": "The service is unavailable. Try again shortly."}, 503)
    for kind, text, status in _FAILURES:
        if isinstance(error, kind):
            return json_response({"status": text, "reason": str(error)}, status)
    for kind, status in _MISTAKES:
        if isinstance(error, kind):
            return json_response({"error": str(error)}, status)
    logger.error("A push failed", exc_info=error)
    return json_response({"status": "The request could not be carried out"}, 500)


@_aida_view
def index(request: HttpRequest) -> HttpResponse:
    """Indexes the file at a URL, publicly or as a draft."""
    if request.content_type != "application/json":
        raise Refused("Invalid content type, must be application/json")
    body = messages.body_of(request)
    order = messages.read_push(body)
    if order.is_draft:
        drafts.refuse_taken_id(order)
    else:
        public.refuse_taken_id(order)
    return _do_or_queue(order, messages.is_direct(body), "Successfully indexed")


@_aida_view
def drop(request: HttpRequest) -> HttpResponse:
    """Removes a dataset or a draft."""
    body = messages.body_of(request)
    done = "Dataset deleted successfully"
    try:
        return _do_or_queue(messages.read_drop(body), messages.is_direct(body), done)
    except NoSuchDataset:
        if not messages.is_drop_by_name(body):
            raise
        return json_response({"status": done})


def _do_or_queue(order: Push | Drop, is_direct: bool, done: str) -> HttpResponse:
    if is_direct and _direct_slots.acquire(blocking=False):
        try:
            if order.is_draft or _ledger_comes_free():
                carry_out(order)
                return json_response({"status": done})
        finally:
            _direct_slots.release()
    dispatch.queue(TASKS[type(order)], order.task_arguments())
    return json_response({"status": "Indexing started"}, 202)


def _ledger_comes_free() -> bool:
    deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_LEDGER
    release_dead()
    while Run.objects.filter(lock=LOCK).exists():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


@public_endpoint
def search_drafts(request: HttpRequest, name: str, handler: str = "") -> HttpResponseBase:
    """Answers a select request to a draft core, from the drafts that the request's token may see."""
    token = tokens.from_basic_password(request)
    response: HttpResponseBase
    if token is None:
        response = error_response("Drafts need a token, as the password of HTTP Basic.", 401)
        response["WWW-Authenticate"] = 'Basic realm="drafts"'
    else:
        response = search_core(request, draft_cores.as_seen_by(name, tokens.only_publisher(token)), handler)
    add_never_cache_headers(response)
    return response
