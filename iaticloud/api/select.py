"""A client's select request: checked, translated, sent to Solr and translated back."""

from collections.abc import Sequence

from iaticloud import registry
from iaticloud.api import names
from iaticloud.api.presentation import view_of
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.fields import Core, Document

PLAIN = {"rows", "start", "q.op", "facet", "facet.limit", "facet.mincount", "facet.missing", "facet.sort"}


def public_core(name: str) -> Core:
    public = {core.name: core for core in registry.cores().values() if core.public}
    if name not in public:
        raise Refused(f"There is no core {name}. The cores are: {', '.join(public)}.")
    return public[name]


def select(core: Core, parameters: Sequence[tuple[str, str]]) -> Document:
    view = view_of(core, ",".join(value for name, value in parameters if name == "fl"))
    sent = [("fl", ",".join(view.solr_fields)), ("expandMacros", "false")]
    facet_names = {}
    for name, value in parameters:
        if name in ("q", "fq"):
            sent.append((name, names.in_query(core, value)))
        elif name == "sort":
            sent.append((name, names.in_sort(core, value)))
        elif name == "facet.field":
            field = names.searchable(core, value).whole
            facet_names[field] = value
            sent.append((name, field))
        elif name in PLAIN:
            sent.append((name, value))
    if not any(name == "q" and value for name, value in sent):
        sent.insert(0, ("q", "*:*"))
    if core.hides_duplicates and ("duplicates", "all") not in parameters:
        sent.append(("fq", "-duplicate:true"))
    reply = get_solr().select(core.name, sent)
    reply["response"]["docs"] = view.render(reply["response"]["docs"])
    if facets := reply.get("facet_counts"):
        facets["facet_fields"] = {facet_names[field]: counts for field, counts in facets["facet_fields"].items()}
    return reply
