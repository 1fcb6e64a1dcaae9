"""What a first start sets up in the database. Doing it again changes nothing."""

import secrets
from collections.abc import Iterator

from django.contrib.auth.models import User

from iaticloud import schedules
from iaticloud.commands import invocation
from iaticloud.database import migrate_if_needed

FIRST_USER = "admin"


def prepare_database() -> Iterator[str]:
    """Yields the lines that the operator must see."""
    migrate_if_needed()
    schedules.seed()
    if not User.objects.filter(is_superuser=True).exists() and not User.objects.filter(username=FIRST_USER).exists():
        password = secrets.token_hex(12)
        User.objects.create_superuser(FIRST_USER, password=password)
        yield "Log in to the admin and to Flower with this account. The password is shown this once."
        yield f"  User:     {FIRST_USER}"
        yield f"  Password: {password}"
        yield f"To set another: {invocation()} changepassword {FIRST_USER}"
