from django.urls import URLPattern, re_path

from iaticloud.api import views
from iaticloud.api.declarations import dialects, endpoints
from iaticloud.api.protocol.responses import View
from iaticloud.api.reference import pages


def _cores_under(prefix: str, view: View) -> URLPattern:
    # Clients build these addresses with doubled and trailing slashes, and a redirect would lose a POST.
    return re_path(rf"^[/]*{prefix.replace('/', '/+')}/+(?P<name>[^/]+)(?P<handler>/.*)?$", view)


urlpatterns = [
    re_path(r"^api(?:/v2)?/?$", pages.index, name="api"),
    re_path(r"^api/console$", pages.console_alone),
    re_path(r"^api/openapi\.json$", pages.openapi_file),
    *(re_path(rf"^api/v2/{endpoint.name}/?$", endpoint.view, name=endpoint.name) for endpoint in endpoints()),
    _cores_under("api/v2", views.search),
    *(_cores_under(dialect.prefix, dialect.view or views.search) for dialect in dialects()),
]
