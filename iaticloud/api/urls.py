from django.urls import re_path

from iaticloud.api import views

urlpatterns = [re_path(r"^api/v2/(?P<core>\w+)/?$", views.search)]
