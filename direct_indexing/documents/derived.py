"""Adds to a record the values that are not in the XML: code names, common dates and the like."""

from collections.abc import Iterable, Iterator

from direct_indexing.documents.markers import add_marker_fields
from direct_indexing.reading.records import GROUPS, Record, group
from direct_indexing.standard.codes import Codelists
from direct_indexing.standard.nodes import Node, Repeats, Value, underscored
from direct_indexing.standard.tree import TREES

_DATE_TYPES = {"1": "start_planned", "2": "start_actual", "3": "end_planned", "4": "end_actual"}


class _Label:
    """A code that gets a name, with the fields that the name is found by and put in."""

    def __init__(self, node: Node, value: Value) -> None:
        self.code = value.field
        self.codelists = value.codelists or {}
        self.vocabulary = "" if "" in self.codelists else f"{node.field}_vocabulary"
        self.stand_in = f"{node.field}_narrative" if value.name == "code" else ""
        self.field = underscored(value.label)


class _Labels:
    """Where a record has codes to name, worked out once so that groups without any are never visited."""

    def __init__(self, node: Node) -> None:
        self.own = [_Label(node, value) for value in node.values if value.codelists]
        self.of_groups: dict[str, _Labels] = {}
        for child in node.children:
            below = _Labels(child)
            if child.repeats is not Repeats.YES:
                self.own += below.own
                self.of_groups |= below.of_groups
            elif below.own or below.of_groups:
                self.of_groups[child.field] = below


_LABELS = {kind: _Labels(tree) for kind, tree in TREES.items()}
NAMING_LISTS = frozenset(
    name
    for tree in TREES.values()
    for node, _ in tree.walk()
    for value in node.values
    for name in (value.codelists or {}).values()
)


def add_names(record: Record, kind: str, codelists: Codelists) -> None:
    """Give each code in the record its name: the codelist's, or else the publisher's own narrative."""
    _add_names([record], _LABELS[kind], codelists)


def _add_names(records: Iterable[Record], labels: _Labels, codelists: Codelists) -> None:
    for record in records:
        for label in labels.own:
            if label.code in record:
                names = codelists.get(label.codelists.get(record.get(label.vocabulary, ""), ""))
                listed = names and names.get(record[label.code])
                if name := listed or record.get(label.stand_in, "")[:1000]:
                    record[label.field] = name
        if GROUPS in record:
            for name, below in labels.of_groups.items():
                if members := group(record, name):
                    _add_names(members, below, codelists)


def codes_in(record: Record, kind: str) -> set[tuple[str, str]]:
    """Each code that `add_names` looks up, after the name of its list."""
    return set(_codes_in([record], _LABELS[kind]))


def _codes_in(records: Iterable[Record], labels: _Labels) -> Iterator[tuple[str, str]]:
    for record in records:
        for label in labels.own:
            if label.code in record:
                yield label.codelists.get(record.get(label.vocabulary, ""), ""), record[label.code]
        if GROUPS in record:
            for name, below in labels.of_groups.items():
                yield from _codes_in(group(record, name), below)


def add_activity_fields(activity: Record) -> None:
    """Add the titles to show, the dates by type, and the combined markers and document categories."""
    if title := activity.get("title_narrative"):
        titles = [activity, *group(activity, "title_narrative")]
        english = (each["title_narrative"] for each in titles if each.get("title_narrative_lang", "")[:2] == "en")
        activity["title_narrative_first"] = title
        activity["title_narrative_display"] = next(english, title)
    for entry in group(activity, "activity_date"):
        name = _DATE_TYPES.get(entry.get("activity_date_type", ""))
        if name and "activity_date_iso_date" in entry:
            activity.setdefault(f"activity_date_{name}", entry["activity_date_iso_date"])
    for end in ("start", "end"):
        if day := activity.get(f"activity_date_{end}_actual") or activity.get(f"activity_date_{end}_planned"):
            activity[f"activity_date_common_{end}"] = day
    add_marker_fields(activity)
    for link in group(activity, "document_link"):
        categories = (each.get("document_link_category_code") for each in group(link, "document_link_category"))
        if codes := ",".join(filter(None, categories)):
            link["document_link_category_codes_combined"] = codes[:1000]
