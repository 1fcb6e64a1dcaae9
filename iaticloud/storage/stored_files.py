from collections.abc import Iterator

from django.core.files.storage import default_storage


def stored_names(folder: str = "") -> Iterator[str]:
    """Yields the name of every file under a folder of Django's storage."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder}/" if folder else ""
    yield from (prefix + name for name in files)
    for name in folders:
        yield from stored_names(prefix + name)
