from typing import Any

from django.apps import AppConfig
from django.contrib import admin
from django.contrib.admin import apps as admin_apps
from django.contrib.admin.checks import check_admin_app, check_dependencies
from django.core import checks

from iaticloud.checks import SETTINGS_TAG, check_settings


class IaticloudConfig(AppConfig):
    default = True
    name = "iaticloud"
    verbose_name = "Operations"

    def ready(self) -> None:
        checks.register(check_settings, SETTINGS_TAG)


class LateAdminConfig(admin_apps.SimpleAdminConfig):
    """The admin, whose modules load with the URLs instead of with every command."""

    def ready(self) -> None:
        checks.register(check_dependencies, checks.Tags.admin)
        checks.register(_check_admin_modules, checks.Tags.admin)


def _check_admin_modules(app_configs: Any, **kwargs: Any) -> list[checks.CheckMessage]:
    admin.autodiscover()
    return list(check_admin_app(app_configs))
