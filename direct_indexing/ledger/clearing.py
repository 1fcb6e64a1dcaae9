"""Empties the ledger of all that was read from files. The files stay, so that the next update can read them again."""

from django.db import connection, transaction

from direct_indexing.models import (
    Content,
    Dataset,
    Entry,
    FileOutline,
    FlowFile,
    FundingLink,
    Link,
    OrganisationClaims,
    Problem,
    Publisher,
)

_MADE_FROM_ENTRIES = (Content, FileOutline, FlowFile, FundingLink, Link, OrganisationClaims)


@transaction.atomic
def forget_entries() -> None:
    """Delete every entry with all that comes from it, and mark the datasets as cleared.

    A dataset without a stored file keeps its status and its error, since no update could read it again.
    """
    Problem.objects.exclude(dataset__stored_file="").delete()
    with connection.cursor() as cursor:
        # The ORM would load every entry in order to delete it.
        for model in (*_MADE_FROM_ENTRIES, Entry):
            cursor.execute(f"DELETE FROM {model._meta.db_table}")
    # A file that was refused has not been stored, so it is fetched again.
    Dataset.objects.exclude(status__in=(Dataset.Status.INDEXED, Dataset.Status.CLEARED)).update(listed_hash="")
    kept = Dataset.objects.exclude(status=Dataset.Status.REMOVED).exclude(stored_file="")
    no_counts = dict.fromkeys(Dataset.COUNTS, 0)
    kept.update(status=Dataset.Status.CLEARED, error="", pending=False, reader_version=0, **no_counts)
    Publisher.objects.update(listed=False)
