from django.urls import re_path

from iaticloud.api import views
from iaticloud.api.reference import pages

urlpatterns = [
    re_path(r"^api(?:/v2)?/?$", pages.index, name="api"),
    re_path(r"^api/openapi\.json$", pages.openapi_file),
    # Clients build these addresses with doubled and trailing slashes, and a redirect would lose a POST.
    re_path(r"^[/]*(?:api/+v2|search)/+(?P<name>[^/]+)(?P<handler>/.*)?$", views.search),
]
