from django.urls import re_path

from reference_pipeline import views

urlpatterns = [
    re_path(r"^v1/reference/text/(?P<reference>[\s\S]+)$", views.one_text),
    re_path(r"^v1/reference/text/?$", views.text),
    re_path(r"^v1/reference/xml/?$", views.xml),
    re_path(r"^v1/reference/parse/?$", views.parse),
    re_path(r"^v1/reference/cited-by/(?P<name>.+)$", views.cited_by),
    re_path(r"^api/v2/bibliography(?P<handler>/.*)?$", views.bibliography),
]
