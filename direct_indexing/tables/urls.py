from django.urls import re_path

from direct_indexing.tables import views

_FILE = r"(?P<file>[a-z_]+\.(?:parquet|json))"

urlpatterns = [
    re_path(r"^api/v2/tables/(?P<name>[^/]+)/?$", views.table_rows),
    re_path(rf"^api/v2/snapshot/{_FILE}$", views.latest_snapshot),
    re_path(rf"^api/v2/snapshot/(?P<name>[0-9T]+)/{_FILE}$", views.snapshot_file, name="snapshot-file"),
]
