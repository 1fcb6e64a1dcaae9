"""What a first start sets up in the database, and what any start finishes. Doing it again changes nothing."""

import secrets
from collections.abc import Iterator

from django.contrib.auth.models import User

from iaticloud import schedules
from iaticloud.console.commands import invocation
from iaticloud.errors import Refused
from iaticloud.search import finish_stopped_work
from iaticloud.storage.database import migrate_if_needed
from solr.errors import SolrError

FIRST_USER = "admin"


def prepare_database() -> Iterator[str]:
    """Migrates, creates the periodic tasks and the first user, and yields the lines that the operator must see."""
    migrate_if_needed()
    schedules.seed()
    if not User.objects.filter(is_superuser=True).exists() and not User.objects.filter(username=FIRST_USER).exists():
        password = secrets.token_hex(12)
        User.objects.create_superuser(FIRST_USER, password=password)
        yield "Log in to the admin and to Flower with this account. The password is shown this once."
        yield f"  User:     {FIRST_USER}"
        yield f"  Password: {password}"
        yield f"To set another: {invocation()} changepassword {FIRST_USER}"


def prepare_index() -> Iterator[str]:
    """Finishes an update that stopped. Yields the reason if it cannot, since the admin must come up all the same."""
    try:
        finish_stopped_work()
    except (Refused, SolrError, OSError) as error:
        yield f"An update that stopped could not be finished, and will be tried again: {error}"
