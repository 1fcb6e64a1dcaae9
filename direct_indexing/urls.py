from django.urls import include, path

urlpatterns = [path("", include("direct_indexing.explorer.urls"))]
