from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse

from iaticloud.search import get_solr
from solr import collections
from solr.errors import SolrError


def parts() -> dict[str, bool]:
    """Whether each part is up."""
    up = {"database": True, "solr": True}
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        up["database"] = False
    try:
        collections.aliases(get_solr())
    except SolrError:
        up["solr"] = False
    return up


def health(request: HttpRequest) -> JsonResponse:
    up = parts()
    down = [name for name in up if not up[name]]
    return JsonResponse({"ok": not down, "down": down, "parts": up}, status=503 if down else 200)
