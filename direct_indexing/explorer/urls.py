from django.urls import path

from direct_indexing.explorer import views

urlpatterns = [
    path("", views.front, name="explorer"),
    path("activity/", views.one_activity, name="activity"),
    path("activity/<path:identifier>", views.one_activity),
    path("download/activities", views.download_activities, name="activities-download"),
]
