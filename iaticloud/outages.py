"""Tells the failures that are no bug of ours, and among them the outages, which pass by themselves."""

import errno

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError

from iaticloud.errors import Interrupted, Refused
from solr.errors import SolrError, SolrUnavailable

DATABASE_OUTAGES = (OperationalError, InterfaceError)
# The same work is worth trying again later.
OUTAGES = (SolrUnavailable, *DATABASE_OUTAGES)
# Outages and refusals alike. They come from around the work, and say nothing of any one item in it.
EXPECTED_FAILURES = (Refused, SolrError, DatabaseError)
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_outage(error: BaseException) -> bool:
    """Returns whether the work that raised this error would succeed if it ran again later."""
    is_disk_full = isinstance(error, OSError) and error.errno in _DISK_FULL
    return is_disk_full or isinstance(error, (*OUTAGES, Interrupted))
