import pytest

from harness.servers import Reply
from iaticloud.errors import DownloadFailed
from iaticloud.http import downloads


def fetch(url, **options):
    return b"".join(downloads.download(url, max_bytes=100, **options))


def redirect(location, **headers):
    return Reply(status=302, headers={"Location": location, **headers})


@pytest.mark.parametrize(
    ("sent", "path"),
    [
        ("/côte 1.xml".encode(), "/c%C3%B4te%201.xml"),
        ("/côte.xml".encode("latin-1"), "/c%F4te.xml"),
        (b"/c%C3%B4te.xml?a=1&b=2", "/c%C3%B4te.xml"),
    ],
)
def test_a_redirect_leads_to_the_bytes_that_it_names(remote, sent, path):
    remote.routes = {"/": redirect(sent.decode("latin-1")), path: Reply(b"file")}
    assert fetch(remote.url) == b"file"


def test_a_cookie_set_on_the_way_is_sent(remote):
    remote.routes["/"] = redirect("/file", **{"Set-Cookie": "pass=1; Path=/"})
    remote.routes["/file"] = lambda request: Reply(request.headers.get("Cookie", "").encode())
    assert fetch(remote.url) == b"pass=1"


def test_ten_redirects_are_followed(remote):
    remote.routes = {f"/{left}": redirect(f"/{left - 1}") for left in range(1, 12)} | {"/0": Reply(b"file")}
    assert fetch(f"{remote.url}/10") == b"file"
    with pytest.raises(DownloadFailed, match="more than 10 times"):
        fetch(f"{remote.url}/11")


def test_a_hosts_next_address_is_tried(remote, monkeypatch):
    # The stand-in listens on the second alone.
    monkeypatch.setattr(downloads, "_public_addresses", lambda host: ["::1", "127.0.0.1"])
    remote.routes["/"] = Reply(b"file")
    assert fetch(remote.url, trusted=[]) == b"file"
