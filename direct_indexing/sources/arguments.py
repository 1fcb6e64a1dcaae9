"""What an operator names on the command line: paths and URLs."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from django.conf import settings

from direct_indexing.sources import folders
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset
from direct_indexing.sources.locations import UNREADABLE, pieces, scratch_folder
from iaticloud.errors import Refused


@contextmanager
def catalogue_of(arguments: Iterable[str]) -> Iterator[Catalogue]:
    """Gives the datasets at these paths and URLs. What was downloaded is deleted when the block ends."""
    with scratch_folder() as scratch:
        yield gathered(arguments, scratch)


def gathered(arguments: Iterable[str], downloads: Path) -> Catalogue:
    """Returns the datasets at these paths and URLs, after downloading the latter into a folder."""
    catalogue = Catalogue()
    for number, argument in enumerate(arguments):
        if re.match(r"https?://", argument, re.I):
            _add_url(catalogue, argument, Path(downloads, str(number)))
        else:
            folders.add_path(catalogue, Path(argument))
    return catalogue


def _add_url(catalogue: Catalogue, url: str, target: Path) -> None:
    shown = re.sub(r"(?<=//)[^/]*@", "", url, count=1)
    try:
        parts = urlsplit(shown)
        path = PurePosixPath(unquote(parts.path))
        limit = settings.IATI_MAX_UNPACKED_BYTES if path.suffix.lower() == ".zip" else settings.IATI_MAX_FILE_BYTES
        with target.open("wb") as file:
            file.writelines(pieces(Location(url=url), limit))
        # The whole address names the dataset, so that two URLs never replace each other.
        publisher = "-".join([parts.hostname or "", *path.parent.parts[1:]])
        name = path.stem or "index"
        if parts.query:
            name += f"-{hashlib.sha1(parts.query.encode()).hexdigest()[:8]}"
        if folders.is_archive(target):
            folders.add_archive(catalogue, target, publisher, found_at=shown)
        else:
            location, size = Location(path=str(target)), target.stat().st_size
            dataset = SourceDataset(publisher, name, location, size=size, found_at=shown, source_url=shown)
            catalogue.datasets.append(dataset)
    except (Refused, ValueError, *UNREADABLE) as error:
        catalogue.refused.append((shown, str(error)))
