"""How we call other web services: the name we give, how long we wait, and what a failed call becomes."""

from collections.abc import Iterator
from contextlib import contextmanager

import requests
from urllib3.exceptions import HTTPError

from iaticloud import __version__

USER_AGENT = f"iaticloud/{__version__}"
CONNECT_SECONDS = 15
SILENCE_SECONDS = 60


def new_session(accept: str = "*/*", token: str = "") -> requests.Session:
    """Return a session that names this product, and that sends the bearer token if there is one."""
    session = requests.Session()
    session.headers.update({"User-Agent": USER_AGENT, "Accept": accept})
    if token:
        session.headers["Authorization"] = f"Bearer {token}"
    return session


@contextmanager
def failing_as(failure: type[Exception], message: str) -> Iterator[None]:
    """Turn a call that gets no whole answer into `failure`, with the message and the kind of fault."""
    try:
        yield
    except (requests.RequestException, HTTPError) as error:
        # The library's own message can quote an address or a header, and so a secret.
        raise failure(f"{message} ({type(error).__name__}).") from None
