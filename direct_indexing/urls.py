from django.urls import include, path

urlpatterns = [
    path("", include("direct_indexing.explorer.urls")),
    path("", include("direct_indexing.push.urls")),
    path("", include("direct_indexing.tables.urls")),
    path("", include("direct_indexing.quality.urls")),
]
