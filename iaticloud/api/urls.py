from django.urls import URLPattern, re_path

from iaticloud.api import views
from iaticloud.api.declarations import dialects, endpoints
from iaticloud.api.reference import pages


def _cores_under(prefix: str, **options: object) -> URLPattern:
    # Clients build these addresses with doubled and trailing slashes, and a redirect would lose a POST.
    return re_path(rf"^[/]*{prefix.replace('/', '/+')}/+(?P<name>[^/]+)(?P<handler>/.*)?$", views.search, options)


urlpatterns = [
    re_path(r"^api(?:/v2)?/?$", pages.index, name="api"),
    re_path(r"^api/openapi\.json$", pages.openapi_file),
    *(re_path(rf"^api/v2/{endpoint.name}/?$", endpoint.view, name=endpoint.name) for endpoint in endpoints()),
    _cores_under("api/v2"),
    *(_cores_under(dialect.prefix, translate=dialect.translate) for dialect in dialects()),
]
