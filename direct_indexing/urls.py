from django.urls import include, path, re_path

from direct_indexing.totals.views import suggest, totals

urlpatterns = [
    re_path(r"^api/v2/totals/?$", totals, name="totals"),
    re_path(r"^api/v2/suggest/?$", suggest, name="suggest"),
    path("", include("direct_indexing.explorer.urls")),
]
