from types import SimpleNamespace

import pytest
from django.test import override_settings
from django.utils.http import http_date

from harness.hdx import error_reply, invented_package
from harness.servers import Reply
from hdx_adapter.remote import pacing
from hdx_adapter.remote.client import Hdx, Unavailable

pytestmark = pytest.mark.usefixtures("db")


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by sleeping."""
    fake = SimpleNamespace(now=1000.0)
    fake.time = lambda: fake.now
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + seconds)
    monkeypatch.setattr(pacing, "time", fake)
    return fake


def walk():
    return [package.name for page in Hdx().pages() for package in page.packages]


@override_settings(HDX_SECONDS_BETWEEN_REQUESTS=1)
def test_clients_share_the_pace_and_honour_retry_after(hdx, clock):
    hdx.add(invented_package(1))
    replies = iter([None, None, Reply(status=429, headers={"Retry-After": "40"}), Reply(status=500), None])
    times = []
    hdx.trouble = lambda request: times.append(clock.now) or next(replies)
    for _ in range(3):
        Hdx().show("survey-1")
    assert times == [1000, 1001, 1002, 1042, 1044]
    assert all(request.headers["User-Agent"].startswith("iaticloud/") for request in hdx.requests)


@pytest.mark.parametrize("retry_after", ["3600", http_date(4_000_000_000)])
def test_long_retry_after_stops_all_requests_until_it_has_passed(hdx, clock, retry_after):
    hdx.add(invented_package(1))
    hdx.trouble = lambda request: Reply(status=429, headers={"Retry-After": retry_after})
    for _ in range(2):
        with pytest.raises(Unavailable, match="asked us to wait"):
            Hdx().show("survey-1")
    assert len(hdx.requests) == 1
    hdx.trouble = lambda request: None
    clock.sleep(86_400)
    assert Hdx().show("survey-1").name == "survey-1"


@pytest.mark.parametrize(("most_rows", "gone", "added"), [(3, 2, 0), (100, 2, 2), (100, 30, 0), (100, 0, 5)])
def test_no_package_slips_between_pages(hdx, most_rows, gone, added):
    hdx.add(*map(invented_package, range(most_rows * 3)))
    hdx.most_rows = most_rows

    def shift(request):
        if len(hdx.requests) == 2:
            for number in range(gone):
                del hdx.packages[f"survey-{number}"]
            hdx.add(*map(invented_package, range(most_rows * 3, most_rows * 3 + added)))

    hdx.trouble = shift
    assert sorted(walk()) == sorted(f"survey-{number}" for number in range(most_rows * 3 + added))


def test_package_that_breaks_its_page_costs_only_itself(hdx):
    hdx.add(*map(invented_package, range(150)))

    def choke(request):
        start, rows = int(request.query["start"]), int(request.query["rows"])
        return error_reply(500, "Internal Server Error") if start <= 123 < start + rows else None

    hdx.trouble = choke
    listed = []
    with pytest.raises(Unavailable, match="failed to list 1 of 150"):
        for page in Hdx().pages():
            listed += [package.name for package in page.packages]
    assert listed == [f"survey-{number}" for number in range(150) if number != 123]


def test_listing_that_ends_early_is_a_fault(hdx):
    hdx.trouble = lambda request: Reply(b'{"success": true, "result": {"count": 9, "results": []}}')
    with pytest.raises(Unavailable, match="only 0 of 9"):
        walk()
