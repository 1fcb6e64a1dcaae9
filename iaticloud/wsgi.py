from contextlib import suppress

from django.conf import settings
from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application
from django.db import connections

from iaticloud.api.protocol import process_memory
from iaticloud.search import get_solr
from iaticloud.stack import keeping_warm
from solr.errors import SolrError

WARM_UP_SECONDS = 3


def _warm_up() -> None:
    """Makes the front page once, or else the first visitor would wait for the templates, names and Solr's caches."""
    # The admin must come up whatever state Solr is in.
    usual, settings.API_QUERY_SECONDS = settings.API_QUERY_SECONDS, WARM_UP_SECONDS
    with suppress(SolrError):
        get_solr().send("/admin/collections?action=LIST", seconds=WARM_UP_SECONDS)
        keeping_warm.make_front_page()
    settings.API_QUERY_SECONDS = usual
    # The workers are forked from this process.
    connections.close_all()


process_memory.use_one_heap()
application = get_wsgi_application()
_warm_up()
# For any server but our own, which starts it in each worker without waiting for a request.
request_started.connect(keeping_warm.start)
