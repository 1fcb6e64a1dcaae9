import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from harness import RATE_HISTORIES, SHARED
from harness.site import Site, site_on

CREATE_CORES = """
from direct_indexing.cores import CORES
from iaticloud.search import get_solr
from solr import collections
collections.ensure(get_solr(), CORES)
"""


@cache
def home_with_references(scratch: Path) -> Path:
    site = Site(scratch / "references")
    for path in RATE_HISTORIES:
        site.run("import_rates", path)
    site.run("import_codelists", SHARED / "iati" / "standard" / "codelists")
    return site.home


@contextmanager
def empty_site(solr_url: str, scratch: Path, **settings: Any) -> Iterator[Site]:
    """An installation that is set up, with its IATI cores, and holds no aid data.

    With `references=True` it has the real exchange rates and codelists.
    """
    home = Path(tempfile.mkdtemp(dir=scratch))
    if has_references := settings.pop("references", False):
        shutil.copytree(home_with_references(scratch), home, dirs_exist_ok=True)
    with site_on(solr_url, home, **settings) as site:
        if not has_references:
            site.run("migrate")
        site.python(CREATE_CORES)
        yield site
    shutil.rmtree(home)
