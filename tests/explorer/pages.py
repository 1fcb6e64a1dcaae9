"""Reads the explorer's pages as a person would."""

import io

import lxml.html
import openpyxl
from django.test import Client


def visit(path="/", answered=200, **parameters):
    response = Client().get(path, parameters)
    assert response.status_code == answered, response.content.decode()
    return lxml.html.fromstring(response.content.decode())


def text(element):
    return " ".join(" ".join(element.itertext()).split())


def section(page, name):
    return text(page.get_element_by_id(name))


def figure(page, name="total"):
    return float(page.get_element_by_id(name).get("value"))


def bars(page, name):
    return {text(bar.find("span")): float(bar.find("data").get("value")) for bar in _bars(page, name)}


def bar_links(page, name):
    """The address that filters by each bar, with the bar's value."""
    return {
        address: float(bar.find("data").get("value"))
        for bar in _bars(page, name)
        for address in bar.xpath("@href | a[@class='aside']/@href")
    }


def _bars(page, name):
    return page.get_element_by_id(name).find_class("bar")


def listed(page, name="activities"):
    """Each activity's title, with its part of the total."""
    items = page.xpath(f"//*[@id='{name}']//*[@class='listing']/li")
    return [(text(item.find("div/a")), next(map(float, item.xpath("data/@value")), None)) for item in items]


def titles(page, name="activities"):
    return [title for title, _ in listed(page, name)]


def link(page, label):
    return next(each.get("href") for each in page.iter("a") if label in (text(each), each.get("aria-label")))


def turned(path, name, **parameters):
    """Every page of one list."""
    page = visit(path, **parameters)
    yield page
    while following := page.xpath(f"//*[@id='{name}']//a[@rel='next']/@href"):
        yield (page := visit(path + following[0].partition("#")[0]))


def sheets(content):
    """The rows of a workbook's data, and its notes."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    headings, *rows = book["Data"].values
    return [dict(zip(headings, row, strict=True)) for row in rows], dict(book["Notes"].values)
