"""The bearer token check and the date readings that several apps share."""

from datetime import datetime

import pytest
from django.test import RequestFactory

from iaticloud.http.tokens import bears_token
from iaticloud.text.dates import in_utc, readings


@pytest.mark.parametrize(
    ("header", "token", "accepted"),
    [
        ("Bearer secret", "secret", True),
        ("bearer  secret ", "secret", True),
        ("Bearer:secret", "secret", True),
        ("Bearer Secret", "secret", False),
        ("Basic secret", "secret", False),
        ("secret", "secret", False),
        ("Bearer ", "", False),
    ],
)
def test_bearer_token(header, token, accepted):
    assert bears_token(RequestFactory().get("/", headers={"Authorization": header}), token) is accepted


@pytest.mark.parametrize(
    ("text", "count"),
    [("15 March 2020", 1), ("15/03/2020", 1), ("04/03/2020", 2), ("March 2020", 2), ("15/03/20", 0), ("in 2020?", 0)],
)
def test_a_date_has_one_reading_only_if_it_leaves_nothing_open(text, count):
    assert len(readings(text, ignoretz=True)) == count


@pytest.mark.parametrize("written", ["2020-03-01T01:30:00+03:00", "2020-02-29T22:30:00Z", "2020-02-29T22:30:00"])
def test_times_in_utc(written):
    assert in_utc(datetime.fromisoformat(written)).isoformat() == "2020-02-29T22:30:00"
