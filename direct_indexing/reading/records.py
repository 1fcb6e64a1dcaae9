"""Reads one activity or organisation into a record.

A record maps field names to values. Elements that occur once are flattened into it. Elements that repeat become
records of their own, listed under `record[GROUPS][name]`. The first narrative of an element counts as occurring
once, and further ones are a group.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lxml import etree

from direct_indexing.reading import markup
from direct_indexing.reading.files import line_of, local_name
from direct_indexing.reading.upgrade import upgrade
from direct_indexing.reading.values import OLD_CODE, Note, quarter_of, read_text, reader_for
from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE, Form, Node, Repeats, Value, underscored
from direct_indexing.standard.tree import TREES

Record = dict[str, Any]

GROUPS = "_"
# Kept on whatever has money, as lines below the record's first, so that later stages can point at it.
LINE = "_line"
# Part of every record's hash: raise it when the same XML would be read differently.
READER_VERSION = 2

_REMEMBERED_VALUES = 5000
_REMEMBERED_LENGTH = 200
_NO_GROUPS: dict[str, list[Record]] = {}
_MISSING = Note("missing value", "left empty")
_UNKNOWN = Note("not in the Standard", "not indexed; it stays in the published XML")
_REPEATED = Note("repeated element", "left out: the Standard allows one, and the first is kept")
_OLD_SHAPES = ("activity-website", "aidtype-flag", "location-type", "coordinates", "gazetteer-entry")


class Finding(NamedTuple):
    """Something odd in a record, and what was done about it."""

    kind: str
    line: int
    field: str
    text: str
    action: str


def group(record: Record, name: str) -> Sequence[Record]:
    """The members of one of the record's repeating elements, in order."""
    return record.get(GROUPS, _NO_GROUPS).get(name, ())


def narrative(record: Record, name: str) -> str:
    """The element's English narrative, or else its first."""
    field = f"{name}_narrative"
    given = [each for each in (record, *group(record, field)) if field in each]
    english = [each for each in given if each.get(f"{field}_lang", "")[:2] == "en"]
    return (english or given)[0][field] if given else ""


class _Slot:
    """A `Value`, prepared for the reading loop."""

    __slots__ = ("clean", "dotted", "field", "may_be_text", "quarter", "read", "remembers")

    def __init__(self, value: Value) -> None:
        self.field = value.field
        self.dotted = value.dotted
        self.quarter = underscored(value.quarter)
        self.read = reader_for(value)
        self.remembers = value.form is not Form.AMOUNT
        # 1.x publishers often wrote a date, or a code's name, as text and left the attribute out.
        self.may_be_text = bool(value.spellings) or value.form is Form.DATE
        # Texts that were read without remark. Most attributes have few distinct ones.
        self.clean: dict[str, Any] = {}


class _Plan:
    """A `Node`, prepared for the reading loop."""

    def __init__(self, node: Node) -> None:
        self.dotted = node.dotted
        self.field = node.field
        self.repeats = node.repeats is Repeats.YES
        self.first_paired = node.repeats is Repeats.FIRST_PAIRED
        slots = {value.name: _Slot(value) for value in node.values}
        self.text = slots.pop("", None)
        self.attributes = slots
        if "lang" in slots:
            self.attributes[LANGUAGE_ATTRIBUTE] = slots["lang"]
        self.children = {child.tag: _Plan(child) for child in node.children}
        self.narrative = self.children.get("narrative")
        self.language = slots["lang"].field if node.tag == "narrative" else ""
        # The attribute that says what the element means. Loose text beside it is only its label.
        self.main = next((slot for name, slot in slots.items() if name in ("code", "iso-date", "ref")), None)
        self.fields = [value.field for value in _inlined_values(node)]
        self.defaults = [(value.field, value.default) for value in node.values if value.default is not None]
        self.currency = slots["currency"].field if "currency" in slots else ""
        self.keeps_line = self.repeats and "value" in self.children
        self.required = [(value.field, value.dotted) for value in _required_values(node)]
        self.finishes = bool(self.defaults or self.currency or self.required)


def _required_values(node: Node) -> list[Value]:
    """Those to check at this element: a required element is missed by its parent, an optional one misses its own."""
    checked = [child for child in node.children if child.required]
    if not node.required:
        checked.insert(0, node)
    return [value for each in checked for value in each.values if value.required]


def _inlined_values(node: Node) -> list[Value]:
    once = (child for child in node.children if child.repeats is not Repeats.YES)
    return [*node.values, *(value for child in once for value in _inlined_values(child))]


_PLANS = {kind: _Plan(tree) for kind, tree in TREES.items()}


def read_record(element: etree._Element, kind: str, file_version: str) -> tuple[Record, list[Finding]]:
    """The record that an element holds, and what was odd in it. The element is changed in the process."""
    if namespace := str(element.tag).rpartition("}")[0]:
        for descendant in element.iter(f"{namespace}}}*"):
            descendant.tag = local_name(descendant)
    version = element.attrib.pop("version", None)
    is_old = not (file_version or version or "").startswith("2")
    if is_old or kind == "organisation" or _has_old_shapes(element):
        upgrade(element, kind)
    reader = _Reader(element, is_old)
    record: Record = {}
    reader.read(element, _PLANS[kind], record)
    return record, reader.findings


def _has_old_shapes(element: etree._Element) -> bool:
    if any(other.get("ref") is None for other in element.iterchildren("other-identifier")):
        return True
    return next(element.iter(*_OLD_SHAPES), None) is not None


class _Reader:
    def __init__(self, root: etree._Element, is_old: bool) -> None:
        self.is_old = is_old
        self.first_line = line_of(root)
        self.findings: list[Finding] = []
        self._unknown: set[str] = set()
        attributes = _PLANS["activity"].attributes
        self.language = attributes["lang"].read(root.get(LANGUAGE_ATTRIBUTE) or root.get("lang") or "")[0]
        self.currency = attributes["default-currency"].read(root.get("default-currency") or "")[0]

    def read(self, element: etree._Element, plan: _Plan, record: Record) -> None:
        """Put the element's attributes, text and children into the record.

        This runs for every element of every file, and a call costs more than the usual case does. So a text that
        was met before is stored right here, and only the others go to `_read_value`.
        """
        for name, text in element.items():
            slot = plan.attributes.get(name)
            if slot is None:
                self._note_unknown(element, plan, name, text)
            elif (value := slot.clean.get(text)) is None:
                self._read_value(element, slot, text, record)
            else:
                record[slot.field] = value
                if slot.quarter:
                    record[slot.quarter] = quarter_of(value)

        text = element.text
        slot = plan.text
        if slot is not None:
            if len(element):
                text = self._text_with_markup(element, plan)
            if text:
                if (value := slot.clean.get(text)) is None:
                    self._read_value(element, slot, text, record)
                else:
                    record[slot.field] = value
            if plan.language:
                self._default_language(plan, record)
        else:
            if text and not text.isspace():
                self._read_loose_text(element, plan, text, record)
            if len(element):
                self._read_children(element, plan, record)
        if plan.finishes:
            self._finish(element, plan, record)

    def _read_children(self, element: etree._Element, plan: _Plan, record: Record) -> None:
        seen = set()
        children = plan.children
        for child in element:
            below = children.get(child.tag)
            if below is None:
                self._note_unknown(child, plan, child.tag, None)
            elif below.repeats:
                member: Record = {}
                if below.keeps_line:
                    member[LINE] = line_of(child) - self.first_line
                self.read(child, below, member)
                record.setdefault(GROUPS, {}).setdefault(below.field, []).append(member)
            elif below in seen or (below.first_paired and below.fields[0] in record):
                self._read_again(child, below, record)
            else:
                seen.add(below)
                self.read(child, below, record)

    def _read_value(self, element: etree._Element, slot: _Slot, text: str, record: Record) -> None:
        value, note = slot.read(text)
        if note and not (self.is_old and note.kind == OLD_CODE):
            self._note(element, slot.dotted, text, note)
        if value is not None:
            self._keep(slot, value, record)
            if note is None and slot.remembers and len(text) < _REMEMBERED_LENGTH:
                if len(slot.clean) > _REMEMBERED_VALUES:
                    slot.clean.clear()
                slot.clean[text] = value

    def _keep(self, slot: _Slot, value: Any, record: Record) -> None:
        record[slot.field] = value
        if slot.quarter:
            record[slot.quarter] = quarter_of(value)

    def _default_language(self, plan: _Plan, record: Record) -> None:
        if plan.field not in record:
            record.pop(plan.language, None)
        elif self.language and plan.language not in record:
            record[plan.language] = self.language

    def _finish(self, element: etree._Element, plan: _Plan, record: Record) -> None:
        """Fill in the defaults, and note the required values that are missing."""
        for field, default in plan.defaults:
            if field not in record:
                record[field] = default
        if plan.currency and self.currency and plan.currency not in record:
            record[plan.currency] = self.currency
        for field, dotted in plan.required:
            if field not in record and not self._was_left_out(element, dotted):
                self._note(element, dotted, "", _MISSING)

    def _was_left_out(self, element: etree._Element, dotted: str) -> bool:
        line = line_of(element)
        return any(finding.field == dotted and finding.line >= line for finding in self.findings[-8:])

    def _read_loose_text(self, element: etree._Element, plan: _Plan, text: str, record: Record) -> None:
        """Text directly inside an element, as version 1 had it."""
        slot = plan.main
        if slot and slot.may_be_text and slot.field not in record and not self._was_left_out(element, slot.dotted):
            value, note = slot.read(text)
            if value is not None and not (note and note.kind == "unknown code"):
                self._keep(slot, value, record)
                self._note(
                    element, slot.dotted, text, Note("value in text", f"read from the element's text as {value[:10]}")
                )
            elif note:
                action = note.action.replace("kept as written", "left out")
                self._note(element, slot.dotted, text, Note(note.kind, action))
            if value is not None or not plan.narrative:
                return
        if plan.narrative:
            narrative = etree.Element("narrative", {LANGUAGE_ATTRIBUTE: element.get(LANGUAGE_ATTRIBUTE, "")})
            narrative.text = text
            self._read_again(narrative, plan.narrative, record)
        elif not (slot and (slot.may_be_text or slot.field in record)):
            self._note_unknown(element, plan, "text()", text)

    def _read_again(self, element: etree._Element, plan: _Plan, record: Record) -> None:
        """An element whose place in the record may be taken already."""
        again: Record = {}
        self.read(element, plan, again)
        self._merge(element, plan, again, record)

    def _merge(self, element: etree._Element, plan: _Plan, again: Record, record: Record) -> None:
        """Add a repeat of an element that may occur once: as a translation if only its words differ, else not."""
        further = again.pop(GROUPS, {})
        if plan.first_paired:
            if plan.fields[0] not in record:
                record.update(again)
            elif again:
                further = {plan.field: [again]}
        elif not any(field in record for field in plan.fields):
            record.update(again)
        else:
            narrative = plan.narrative.fields if plan.narrative else []
            own = {field: again[field] for field in plan.fields if field in again and field not in narrative}
            if any(record.get(field) != value for field, value in own.items()):
                published = etree.tostring(element, encoding="unicode", with_tail=False)
                self._note(element, plan.dotted, published, _REPEATED)
                return
            if plan.narrative:
                translation = {field: again[field] for field in narrative if field in again}
                self._merge(element, plan.narrative, translation, record)
        for name, members in further.items():
            record.setdefault(GROUPS, {}).setdefault(name, []).extend(members)

    def _text_with_markup(self, element: etree._Element, plan: _Plan) -> str:
        self._note(element, plan.dotted, "", Note("markup in text", "the text is kept without its markup"))
        if plan.text and plan.text.read is read_text:
            return markup.text_of(element)
        return "".join(element.itertext())

    def _note_unknown(self, element: etree._Element, plan: _Plan, name: str, text: str | None) -> None:
        """Once for each name in a record. Extensions in a namespace of their own are reported once for the file."""
        path = f"{plan.dotted}.{name}".lstrip(".")
        if name[0] == "{" or path in self._unknown:
            return
        self._unknown.add(path)
        if text is None:
            text = "".join(element.itertext())
        self._note(element, path, text.strip(), _UNKNOWN)

    def _note(self, element: etree._Element, field: str, text: str, note: Note) -> None:
        self.findings.append(Finding(note.kind, line_of(element) or self.first_line, field, text, note.action))
