from django.urls import re_path

from legacy_currency_convert import views

urlpatterns = [re_path(r"^api/v2/convert/?$", views.convert, name="convert")]
