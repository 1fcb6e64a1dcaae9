"""A country's brief, and its download."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from direct_indexing.explorer.country_page import overview, place, terms, workbook
from direct_indexing.explorer.country_page.brief import Brief
from direct_indexing.explorer.shared.responses import page
from iaticloud.api.interface import download_response
from iaticloud.errors import Refused
from iaticloud.exports import xlsx


@page
def country(request: HttpRequest, code: str) -> HttpResponseBase:
    """The brief of a country or region. Its name, or its code in another spelling, leads to its one address."""
    subject = place.named(code)
    if subject.code != code:
        return redirect(f"{reverse('country', args=[subject.code])}?{request.GET.urlencode()}".removesuffix("?"))
    kind = request.GET.get("format", "")
    if kind not in ("", "xlsx"):
        raise Refused(f"A brief downloads as xlsx, not {kind[:60]}.")
    brief = Brief(terms.read(subject, request.GET))
    address = request.build_absolute_uri(brief.terms.url({}))
    if kind:
        return download_response(workbook.chunks(brief, address), workbook.file_name(brief), xlsx.CONTENT_TYPE)
    return render(request, "explorer/country_page/page.html", overview.context(brief) | {"address": address})
