from django.urls import path, re_path

from direct_indexing.quality import report_views, validator_views

urlpatterns = [
    re_path(r"^validator/validate/?$", validator_views.validate),
    re_path(r"^validator/report/?$", validator_views.report, name="validator-report"),
    re_path(r"^check/?$", validator_views.check, name="check"),
    path("publisher/<path:name>.json", report_views.publisher_json),
    re_path(r"^publisher/(?P<name>[\s\S]+?)/?$", report_views.publisher, name="publisher"),
]
