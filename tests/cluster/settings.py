"""The product's settings, in a process that cannot open the homes beside its own, as if they were on other machines."""

import sys

from iaticloud.settings import *  # noqa: F403
from iaticloud.settings import HOME


def _hide_other_homes(event, arguments):
    if event == "open" and (path := str(arguments[0])).startswith(f"{HOME.parent}/") and not path.startswith(str(HOME)):
        raise FileNotFoundError(2, "It is on another machine", path)


sys.addaudithook(_hide_other_homes)
