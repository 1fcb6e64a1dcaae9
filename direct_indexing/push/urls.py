from django.urls import path, re_path

from direct_indexing.push import views
from direct_indexing.push.draft_cores import NAMES, PREFIX

urlpatterns = [
    path("aida/index", views.index),
    path("aida/drop", views.drop),
    re_path(rf"^[/]*(?:api/+v2|search)/+{PREFIX}(?P<name>{'|'.join(NAMES)})(?P<handler>/.*)?$", views.search_drafts),
]
