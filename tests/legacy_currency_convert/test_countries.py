import csv

import pytest
from django.contrib.auth.models import Permission, User

from iaticloud.text import countries
from legacy_currency_convert.countries import built_in, defaults, editing
from legacy_currency_convert.models import Currency
from tests.legacy_currency_convert.test_web import ADMIN, log_in

LIST = f"{ADMIN}/countryedit/"
KENYA = f"{LIST}KE/change/"


def test_built_in_defaults(db):
    expected = {
        "ke": ("KES", 7),
        "AF": ("AFN", 1),
        "ET": ("ETB", 7),
        "GB": ("GBP", 4),
        "IR": ("IRR", 4),
        "NP": ("NPR", 7),
        "NA": ("NAD", 4),
        "HT": ("HTG", 10),
        "UY": ("UYU", 1),
        "PS": ("", 1),
        "298": ("", 1),
        "QQ": ("", 1),
        "": ("", 1),
    }
    assert {code: (defaults.of(code).currency, defaults.of(code).year_start) for code in expected} == expected
    assert all(Currency.standard_name(currency) for currency in built_in.CURRENCIES.values())


@pytest.mark.parametrize(
    ("code", "words"),
    [("KE", "Factbook of 2019."), ("ET", "8 July; the nearest"), ("RW", "out of date"), ("SO", "No fiscal year")],
)
def test_a_start_says_where_it_came_from(code, words):
    assert words in defaults.built_in_for(code).start_origin


def test_the_built_in_defaults_differ_from_their_source_only_on_purpose(shared):
    rows = list(csv.DictReader((shared / "prices/fiscal_years.csv").read_text().splitlines()))
    changed = {row["country"] for row in rows if built_in.CURRENCIES.get(row["country"], "") != row["currency"]}
    assert changed == {"BG", "HT", "LS", "NA", "PA", "UY", "VE"}
    days = {code: f"{month:02}-{day:02}" for code, (month, day) in built_in.FIRST_DAYS.items()}
    assert days == {row["country"]: row["fiscal_year_start"] for row in rows if row["fiscal_year_start"]}


def test_an_upgrade_changes_only_what_was_not_edited(db, monkeypatch):
    editing.save("KE", "KES", 10)
    monkeypatch.setitem(built_in.CURRENCIES, "KE", "EUR")
    monkeypatch.setitem(built_in.FIRST_DAYS, "KE", (4, 1))
    assert (defaults.of("KE").currency, defaults.of("KE").year_start) == ("EUR", 10)


def test_an_operator_edits_and_resets_any_country(client, db):
    log_in(client, is_superuser=True)
    assert client.get(LIST).text.count("/change/") == len(countries.codes())
    assert client.get(LIST, {"q": "ivory coast"}).text.count("/change/") == 1
    assert client.get(f"{LIST}QQ/change/").status_code == 404

    assert "not a currency" in client.post(KENYA, {"currency": "KSH", "year_start": 4}).text
    assert "valid choice" in client.post(KENYA, {"currency": "KES", "year_start": 5}).text
    assert not defaults.of("KE").is_edited

    assert "UGX has no exchange rates" in client.post(KENYA, {"currency": "ugx", "year_start": 4}, follow=True).text
    edited = defaults.of("KE")
    assert (edited.currency, edited.year_start, edited.is_edited) == ("UGX", 4, True)
    assert "operator set" in edited.start_origin and "Reset" in client.get(KENYA).text

    client.post(KENYA, {"reset": "1"})
    assert defaults.of("KE") == defaults.built_in_for("KE")


def test_looking_and_editing_need_their_rights(client, db):
    log_in(client)
    assert {client.get(address).status_code for address in (LIST, KENYA, f"{ADMIN}/deflatorseries/")} == {403}
    viewing = Permission.objects.filter(codename__in=["view_countryedit", "view_deflatorseries"])
    User.objects.get(username="operator").user_permissions.set(viewing)
    assert client.get(KENYA).status_code == 200
    assert client.post(KENYA, {"currency": "USD", "year_start": 1}).status_code == 403
    assert client.post(f"{ADMIN}/deflatorseries/", {"confirmed": "1"}).status_code == 403
