from django.urls import path

from direct_indexing.explorer.activity_page.views import activity
from direct_indexing.explorer.country_page.views import country
from direct_indexing.explorer.organisation_page.views import organisation
from direct_indexing.explorer.search_page.feed import feed
from direct_indexing.explorer.search_page.views import download_activities, ranking, search

urlpatterns = [
    path("", search, name="explorer"),
    path("activity/", activity, name="activity"),
    path("activity/<path:identifier>", activity),
    path("organisation/", organisation, name="organisation"),
    path("organisation/<path:reference>", organisation),
    path("country/<path:code>", country, name="country"),
    path("ranking", ranking, name="ranking"),
    path("feed", feed, name="feed"),
    path("download/activities", download_activities, name="activities-download"),
]
