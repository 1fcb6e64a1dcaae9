from hdx_adapter.jobs import indexing


def verify(fix: bool) -> dict[str, int]:
    """Compare every document of the core with its dataset, and count the differences found before any repair."""
    with indexing.core_locked():
        found = indexing.differences()
        if fix and any(found.values()):
            indexing.repair(found)
    return {f"hdx {kind}": len(ids) for kind, ids in found.items()}


VERIFIERS = [verify]
