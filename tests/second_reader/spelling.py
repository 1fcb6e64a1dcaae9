"""Amounts, dates and flags as publishers write them."""

import re
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from functools import cache
from time import strptime


def amount(text):
    """None if it is no number, or could be two."""
    text = re.sub(r"[\s'’]", "", text or "").replace("−", "-")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if "," in text:
        before, _, after = text.rpartition(",")
        if "." in after or "," in before:
            text = text.replace(",", "")
        elif len(after) == 3 and "." not in before and 0 < len(before.lstrip("+-0")) <= 3:
            return None
        else:
            text = f"{before.replace('.', '')}.{after}"
    elif text.count(".") > 1:
        text = text.replace(".", "")
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


@cache
def percentage(text):
    number = amount((text or "").replace("%", "").replace(",", "."))
    return None if number is None else float(number)


@cache
def day(text):
    """None if it is no date, or could be two. A day past its month's end is the month's last."""
    text = (text or "").strip()
    parts = [int(part) for part in re.findall(r"\d+", text)[:3]]
    if re.match(r"\d{4}[-/.]\d\d?[-/.]\d\d?(\D|$)", text):
        return _in_month(*parts)
    if re.match(r"\d\d?[-/. ]\d\d?[-/. ]\d{4}(\D|$)", text):
        first, second, year = parts
        is_clear = first == second or max(first, second) > 12
        return _in_month(year, min(first, second), max(first, second)) if is_clear else None
    for pattern in ("%d-%b-%Y", "%d %B %Y", "%d %b %Y", "%B %d, %Y", *(["%Y%m%d"] if len(text) == 8 else [])):
        try:
            return date(*strptime(text, pattern)[:3])
        except ValueError:
            continue
    return None


def _in_month(year, month, number):
    if not (year and 1 <= month <= 12):
        return None
    found = date(year, month, 1)
    for step in range(min(number, 31) - 1, 0, -1):
        if year < 9999 and (found + timedelta(step)).month == month:
            return found + timedelta(step)
    return found


def believable(*days):
    return next((each for each in days if each and 1900 <= each.year <= 2200), None)


def flag(text):
    word = (text or "").strip().lower()
    return True if word in ("1", "true", "yes", "y") else False if word in ("0", "false", "no", "n") else None
