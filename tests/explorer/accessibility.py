"""Checks a page with axe-core."""

from axe_playwright_python.sync_playwright import Axe


def serious_faults(page):
    """Each serious or critical fault of the page that the browser shows, with the first elements that have it."""
    return [
        (violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
