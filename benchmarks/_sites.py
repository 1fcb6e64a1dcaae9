import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.site import Site, site_on

_CREATE_CORES = """
from direct_indexing.cores import CORES
from iaticloud.search import get_solr
from solr import collections
collections.ensure(get_solr(), CORES)
"""


@contextmanager
def empty_site(solr_url: str, scratch: Path, **settings: str) -> Iterator[Site]:
    """An installation that is set up, with its IATI cores, and holds no aid data."""
    with site_on(solr_url, Path(tempfile.mkdtemp(dir=scratch)), **settings) as site:
        site.run("migrate")
        site.python(_CREATE_CORES)
        yield site
