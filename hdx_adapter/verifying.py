from hdx_adapter.jobs import indexing


def verify(fix: bool) -> dict[str, int]:
    """Compare every document of the core with its dataset, and count the differences found before any repair."""
    with indexing.core_locked():
        found = indexing.differences()
        if fix and any(found):
            indexing.repair(found)
    return {"hdx missing": len(found.missing), "hdx stale": len(found.differing), "hdx extra": len(found.surplus)}


VERIFIERS = [verify]
