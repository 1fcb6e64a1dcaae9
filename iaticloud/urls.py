from django.contrib import admin
from django.urls import include, path

from iaticloud import registry
from iaticloud.admin import home
from iaticloud.stack import health

admin.autodiscover()

urlpatterns = [
    path("health", health.health),
    path("admin/", include(home.urlpatterns)),
    path("admin/", admin.site.urls),
    # Before the API's own routes, where any name under /api/v2/ is a core.
    *registry.declared("urls", "urlpatterns"),
    path("", include("iaticloud.api.urls")),
]
