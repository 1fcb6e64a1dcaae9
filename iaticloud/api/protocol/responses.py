"""What every public endpoint shares: open CORS, gzip, limits, and errors that give nothing away."""

import logging
import re
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import wraps
from itertools import chain
from typing import Any

import orjson
from django.conf import settings
from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.cache import patch_vary_headers
from django.utils.http import content_disposition_header
from django.views.decorators.csrf import csrf_exempt

from iaticloud.api.protocol import limits, process_memory
from iaticloud.api.protocol.failures import mistake_in
from iaticloud.errors import IndexChanging, Refused
from solr.client import SolrSilent
from solr.errors import SolrError

logger = logging.getLogger(__name__)

METHODS = ("GET", "HEAD", "POST", "OPTIONS")
FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}
GZIP_FROM_BYTES = 200
GZIP_LEVEL = 2
# A reply larger than this does not fit in the socket's buffer, so a slow reader would hold its thread.
DOWNLOAD_FROM_BYTES = 1 << 20
WRITE_BYTES = 1 << 16
# For readers that cannot see a missing last chunk. The open quote spoils the file as CSV, JSON and XML alike.
BROKEN_OFF = b'\n"ERROR: this download broke off and is incomplete.\n'
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")
_COMPRESSIBLE = re.compile(r"text/|application/(x-nd|geo\+)?(json|xml|javascript)")

# Threads share one interpreter, so many busy downloads would leave little of it to other requests.
_working = threading.Semaphore(3)

View = Callable[..., HttpResponseBase]


def parameters_of(request: HttpRequest) -> list[tuple[str, str]]:
    """Returns the parameters of the address and of a form. Any other body is refused, as it may hold filters."""
    sources = [request.GET]
    length = request.META.get("CONTENT_LENGTH") or ""
    if length.strip("0") or "HTTP_TRANSFER_ENCODING" in request.META:
        if request.method != "POST" or request.content_type not in FORMS:
            raise Refused(f"A {request.content_type} body is not allowed. Send the parameters as a form, by POST.")
        if not length.isdigit():
            raise Refused("A form needs a Content-Length header.")
        # An escape takes three characters.
        if int(length) > 3 * limits.REQUEST_CHARACTERS:
            raise Refused(f"The request is longer than {limits.REQUEST_CHARACTERS:,} characters.")
        sources.append(request.POST)
    return [(name, str(value)) for source in sources for name, values in source.lists() for value in values]


def json_response(body: object, status: int = 200, indent: bool = False) -> HttpResponse:
    """Returns the body as JSON."""
    content = orjson.dumps(body, option=orjson.OPT_INDENT_2 if indent else 0)
    return HttpResponse(content, content_type="application/json", status=status)


def error_response(message: str, status: int) -> HttpResponse:
    """Returns an error in the form that Solr gives one."""
    message = message.encode(errors="replace").decode()
    response = json_response({"responseHeader": {"status": status}, "error": {"msg": message, "code": status}}, status)
    if status in (429, 503):
        response["Retry-After"] = "5"
    return response


def download_response(chunks: Iterable[bytes], filename: str, content_type: str) -> HttpResponseBase:
    """Streams the chunks, for a `public_endpoint`. Without a file name, a browser shows them.

    The first two are made at once, so that an early failure gets its proper status and a small file its length.
    """
    rest = iter(chunks)
    first, second = next(rest, b""), next(rest, None)
    response: HttpResponseBase
    if second is None:
        response = HttpResponse(first, content_type=content_type)
    else:
        response = StreamingHttpResponse(chain((first, second), rest), content_type=content_type)
    if filename:
        response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def public_endpoint(view: View) -> View:
    """Gives a view open CORS, gzip and the rate limit, and turns its exceptions into errors for clients."""

    @csrf_exempt
    @wraps(view)
    def endpoint(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            response = _answer(request, lambda: view(request, *args, **kwargs))
        except Exception as error:
            response = _failure(error)
        for name, value in CORS.items():
            response[name] = value
        return response

    return endpoint


def _answer(request: HttpRequest, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    if request.method == "OPTIONS":
        allowed = {"Methods": ", ".join(METHODS), "Headers": "*, Authorization"}
        headers = {f"Access-Control-Allow-{name}": value for name, value in allowed.items()}
        return HttpResponse(status=204, headers={**headers, "Access-Control-Max-Age": "86400"})
    if request.method not in METHODS:
        refusal = error_response(f"The API is read-only: use GET or POST, not {request.method}.", 405)
        refusal["Allow"] = ", ".join(METHODS)
        return refusal
    client = limits.client_of(request)
    limits.request_rate.count(client)
    response = view()
    gzip = False
    if _COMPRESSIBLE.match(response.get("Content-Type", "")):
        patch_vary_headers(response, ["Accept-Encoding"])
        gzip = bool(_ACCEPTS_GZIP.search(request.META.get("HTTP_ACCEPT_ENCODING", "")))
    if isinstance(response, HttpResponse):
        if gzip and len(response.content) >= GZIP_FROM_BYTES:
            response.content = zlib.compress(response.content, GZIP_LEVEL, wbits=31)
            response["Content-Encoding"] = "gzip"
        response["Content-Length"] = size = len(response.content)
        if size < DOWNLOAD_FROM_BYTES:
            return response
        response = StreamingHttpResponse([response.content], None, response.status_code, headers=response.headers)
        gzip = False
    assert isinstance(response, StreamingHttpResponse)
    if gzip:
        response["Content-Encoding"] = "gzip"
    response["X-Accel-Buffering"] = "no"
    response.streaming_content = _Download(request, client, iter(response), gzip)
    return response


class _Download:
    """Holds a slot until Django closes it, which it does whether or not anything was read."""

    def __init__(self, request: HttpRequest, client: str, chunks: Iterator[bytes], gzip: bool) -> None:
        self._chunks = _gzipped(chunks) if gzip else _marked(chunks)
        if request.method == "HEAD":
            self._chunks = iter(())
        self._held = ExitStack()
        try:
            self._held.callback(limits.download_slots.take(client))
        finally:
            # Even a download that is turned away has fetched its first pages.
            process_memory.tidy_soon()
        self._held.callback(self._let_go)
        if connection := request.META.get("gunicorn.socket"):
            # A reader that has stopped reading is dropped.
            connection.settimeout(settings.API_STALL_SECONDS)

    def __iter__(self) -> Iterator[bytes]:
        with self._held:
            while (chunk := self._next()) is not None:
                for start in range(0, len(chunk), WRITE_BYTES):
                    yield chunk[start : start + WRITE_BYTES]

    def _next(self) -> bytes | None:
        with _working:
            return next(self._chunks, None)

    def _let_go(self) -> None:
        self._chunks = iter(())
        process_memory.tidy_soon()

    def close(self) -> None:
        self._held.close()


def _marked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """An exception must reach the web server, which then hangs up without the chunk that ends a reply."""
    try:
        yield from chunks
    except Exception:
        yield BROKEN_OFF
        raise


def _gzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(GZIP_LEVEL, wbits=31)
    for chunk in _marked(chunks):
        yield compressor.compress(chunk) + compressor.flush(zlib.Z_SYNC_FLUSH)
    yield compressor.flush()


def _failure(error: Exception) -> HttpResponse:
    if isinstance(error, limits.TooSlow):
        return error_response(str(error), 504)
    if isinstance(error, SolrSilent):
        return error_response("Search did not answer within the time limit. Try again, or narrow the query.", 503)
    if isinstance(error, IndexChanging):
        return error_response(str(error), 503)
    if isinstance(error, Refused | Http404):
        return error_response(str(error), 404 if isinstance(error, Http404) else 400)
    if isinstance(error, limits.TooBusy):
        return error_response(str(error), 429)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent):
        size = f"{limits.REQUEST_CHARACTERS:,} characters and {limits.PARAMETERS:,} parameters"
        return error_response(f"The request is too large. The limits are {size}.", 400)
    if isinstance(error, BadRequest | MultiPartParserError):
        return error_response("The request's body is not a form in UTF-8.", 400)
    if isinstance(error, SolrError) and (mistake := mistake_in(error)):
        return error_response(mistake, 400)
    if isinstance(error, SolrError | OperationalError):
        logger.warning("A query failed: %s", error)
        return error_response("Search is unavailable. Try again shortly.", 503)
    logger.error("A query failed", exc_info=error)
    return error_response("The server could not answer this request.", 500)
