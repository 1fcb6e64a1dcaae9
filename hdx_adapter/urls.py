from django.urls import re_path

from hdx_adapter import views

urlpatterns = [
    re_path(r"^api/v1/hdx/info/?$", views.info),
    re_path(r"^api/v1/hdx/ping/?$", views.ping),
    re_path(r"^api/v1/hdx/rest-datasets/hdx/?$", views.register),
    re_path(r"^api/v1/hdx/(?P<service>query|download|fields)/[^/]+/?$", views.no_data),
]
