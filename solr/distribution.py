"""Fetches Apache Solr, once, into the user's cache."""

import asyncio
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from solr.errors import SolrUnavailable

VERSION = "9.10.1"
SHA256 = "fcf4ba0f47e6280fb4e3df6047e718cb3fd4f04ecc6bf5be920d0df272e3cccc"


def installed(cache: Path) -> Path:
    """Returns the folder that holds Solr's `server` directory, fetching Solr first if need be."""
    target = cache / f"solr-{VERSION}"
    if not target.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "solr.lock"):
            if not target.exists():
                print(f"Fetching Apache Solr {VERSION} (380 MB, once) into {cache} ...", file=sys.stderr)
                _fetch(cache / "download", target)
    return target


def _fetch(scratch: Path, target: Path) -> None:
    import rattler

    async def install() -> None:
        # Not recursive: conda-forge has no Java for some platforms, and the system's serves.
        found = await rattler.Gateway(cache_dir=scratch).query(
            ["conda-forge"], ["noarch"], [f"apache-solr=={VERSION}"], recursive=False
        )
        # rattler checks the download against the record's hash.
        records = [record for listed in found for record in listed if record.sha256 == bytes.fromhex(SHA256)]
        if not records:
            raise LookupError(f"no package has the hash {SHA256}")
        await rattler.install(records[:1], scratch / "prefix", cache_dir=scratch, show_progress=False)

    shutil.rmtree(scratch, ignore_errors=True)
    try:
        asyncio.run(install())
        (scratch / "prefix" / "libexec" / "apache-solr").rename(target)
    except Exception as error:  # rattler's errors share no base class
        raise SolrUnavailable(
            f"Could not fetch Solr {VERSION} from conda-forge: {error}. Set SOLR_URL to use a Solr of your own."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
