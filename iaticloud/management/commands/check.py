from typing import Any

from django.apps import apps
from django.core.management import CommandError
from django.core.management.commands import check

from iaticloud.console.commands import invocation


class Command(check.Command):
    help = "Check the installation's settings. It does not check IATI files."

    def handle(self, *app_labels: Any, **options: Any) -> None:
        installed = {app.label for app in apps.get_app_configs()}
        for label in app_labels:
            if label not in installed:
                raise CommandError(
                    f"`check` looks at the installation's settings, and {label} is not one of its apps. To see what "
                    f"is wrong in an IATI file, run `{invocation()} validate FILE`."
                )
        super().handle(*app_labels, **options)
