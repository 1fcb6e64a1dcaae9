"""What a file of each version must look like: the declared tree, with the facts that reading a file does not need.

A fact names the end of a path, so `target/@value` is that attribute of every `target`. The facts are those of the
IATI Standard (CC BY 4.0).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from direct_indexing.standard.nodes import Form, Node, Repeats, Value, many
from direct_indexing.standard.tree import ACTIVITY, ORGANISATION

VERSIONS = ("2.01", "2.02", "2.03")
SINCE_2_02, SINCE_2_03, BEFORE_2_03 = VERSIONS[1:], VERSIONS[2:], VERSIONS[:2]
ROOTS = {
    "iati-activities": Node(
        "iati-activities",
        (Value("version"), Value("generated-datetime", Form.MOMENT), Value("linked-data-default")),
        (many(ACTIVITY.tag, *ACTIVITY.values, *ACTIVITY.children),),
    ),
    "iati-organisations": Node(
        "iati-organisations",
        (Value("version"), Value("generated-datetime", Form.MOMENT)),
        (many(ORGANISATION.tag, *ORGANISATION.values, *ORGANISATION.children),),
    ),
}


@dataclass(frozen=True)
class Attribute:
    """An attribute that an element may have. Its type is one of XML Schema's."""

    name: str
    type: str
    required: bool


@dataclass(frozen=True)
class Shape:
    """An element as one version has it. It holds either text of `text_type`, or its children in their order."""

    tag: str
    required: bool
    repeats: bool
    attributes: tuple[Attribute, ...]
    text_type: str
    children: tuple["Shape", ...]
    takes_foreign_attributes: bool
    follows_extensions: bool  # it stands after the publisher's own elements, which otherwise come last

    def child(self, tag: str) -> "Shape | None":
        """The child with this tag, if it may have one."""
        return next((child for child in self.children if child.tag == tag), None)


_ADDED_IN = {
    "2.02": """
        @humanitarian @vocabulary-uri humanitarian-scope participating-org/@activity-id @status document-date
        planned-disbursement/provider-org planned-disbursement/receiver-org provider-org/@type receiver-org/@type
        indicator/reference target/location target/dimension actual/location actual/dimension channel-code
        recipient-region-budget total-expenditure
    """.split(),
    "2.03": """
        @budget-not-provided tag @crs-channel-code default-aid-type/@vocabulary aid-type/@vocabulary
        document-link/description result/document-link result/reference indicator/@aggregation-status
        indicator/document-link baseline/@iso-date baseline/location baseline/dimension baseline/document-link
        target/document-link actual/document-link
    """.split(),
}
_READ_BUT_NOT_STANDARD = ["activity-status/@text"]
_REPEATING_SINCE_2_03 = "default-aid-type aid-type baseline target actual".split()

_REQUIRED = """
    @version iati-activity iati-identifier reporting-org title iati-activity/description participating-org
    activity-status activity-date budget-item indicator pos category period-start period-end value
    transaction-type transaction-date iati-organisation organisation-identifier iati-organisation/name recipient-org
    recipient-region-budget/recipient-region recipient-country-budget/recipient-country narrative
    @code @iso-date @role @url @format @srsName @measure @year @attached @extraction-date
    reporting-org/@ref reporting-org/@type other-identifier/@ref other-identifier/@type activity-date/@type
    location-id/@vocabulary administrative/@vocabulary tag/@vocabulary country-budget-items/@vocabulary
    humanitarian-scope/@type humanitarian-scope/@vocabulary reference/@vocabulary capital-spend/@percentage
    value/@value-date loan-status/@value-date related-activity/@ref related-activity/@type legacy-data/@name
    legacy-data/@value condition/@type result/@type other-flags/@significance
""".split()
_OPTIONAL_AFTER_ALL = """
    planned-disbursement/period-end baseline/@iso-date recipient-region-budget/recipient-region/@code
    participating-org/narrative owner-org/narrative provider-org/narrative receiver-org/narrative
    activity-date/narrative recipient-country/narrative recipient-region/narrative sector/narrative tag/narrative
    humanitarian-scope/narrative policy-marker/narrative
""".split()
_REQUIRED_BEFORE = {
    "2.02": ["policy-marker/@significance"],
    "2.03": ["baseline/@value", "target/@value", "actual/@value"],
}

# Where the Standard's order is not the tree's: each of these elements comes straight after the sibling named.
_COMES_AFTER = {
    "iati-activity/activity-scope": "contact-info",
    "iati-activity/default-tied-status": "default-aid-type",
    "transaction/disbursement-channel": "receiver-org",
    "transaction/aid-type": "finance-type",
    "location/location-reach": "",
    "baseline/comment": "document-link",
}
_WITHOUT_FOREIGN_ATTRIBUTES = """
    pos related-activity legacy-data condition target actual channel-code recipient-org
    interest-received principal-outstanding principal-arrears interest-arrears
""".split()
_FOLLOWING_EXTENSIONS_SINCE_2_03 = ["document-link/recipient-country"]

_TYPES_BY_FORM = {
    Form.AMOUNT: "decimal",
    Form.PERCENTAGE: "decimal",
    Form.INTEGER: "decimal",
    Form.DATE: "date",
    Form.MOMENT: "dateTime",
    Form.BOOLEAN: "boolean",
}
_OTHER_TYPES = {
    "anyURI": "@vocabulary-uri @indicator-uri @linked-data-uri @linked-data-default @url website".split(),
    "int": ["@hierarchy"],
    "nonNegativeInteger": ["@level"],
    "positiveInteger": ["baseline/@year"],
    "NMTOKEN": ["@iati-equivalent"],
    "anyType": ["organisation-identifier"],
}


@cache
def shape_of(root_tag: str, version: str) -> Shape:
    """Returns the shape of a whole file, whose root has one kind of child: the record."""
    return _shape(ROOTS[root_tag], f"/{root_tag}", version)


def _shape(node: Node, path: str, version: str) -> Shape:
    attributes, text_type = [], ""
    for value in node.values:
        attribute_path = f"{path}/@{value.name}"
        if not value.name:
            text_type = _type_of(value, path)
        elif _exists(attribute_path, version):
            name = "xml:lang" if value.form is Form.LANGUAGE else value.name
            attributes.append(Attribute(name, _type_of(value, attribute_path), _is_required(attribute_path, version)))
    children = [child for child in _in_order(node) if _exists(f"{path}/{child.tag}", version)]
    is_latest = version >= "2.03"
    return Shape(
        tag=node.tag,
        required=_is_required(path, version),
        repeats=node.repeats is not Repeats.NO and (is_latest or not _is_among(path, _REPEATING_SINCE_2_03)),
        attributes=tuple(attributes),
        text_type=text_type,
        children=tuple(_shape(child, f"{path}/{child.tag}", version) for child in children),
        takes_foreign_attributes=not _is_among(path, _WITHOUT_FOREIGN_ATTRIBUTES),
        follows_extensions=is_latest and _is_among(path, _FOLLOWING_EXTENSIONS_SINCE_2_03),
    )


def _is_among(path: str, endings: Iterable[str]) -> bool:
    return any(path.endswith(f"/{ending}") for ending in endings)


def _exists(path: str, version: str) -> bool:
    is_newer = any(version < since and _is_among(path, added) for since, added in _ADDED_IN.items())
    return not is_newer and not _is_among(path, _READ_BUT_NOT_STANDARD)


def _is_required(path: str, version: str) -> bool:
    if any(version < until and _is_among(path, endings) for until, endings in _REQUIRED_BEFORE.items()):
        return True
    return _is_among(path, _REQUIRED) and not _is_among(path, _OPTIONAL_AFTER_ALL)


def _type_of(value: Value, path: str) -> str:
    for name, endings in _OTHER_TYPES.items():
        if _is_among(path, endings):
            return name
    return _TYPES_BY_FORM.get(value.form, "string")


def _in_order(node: Node) -> list[Node]:
    tags = [child.tag for child in node.children]
    for child in node.children:
        earlier = _COMES_AFTER.get(f"{node.tag}/{child.tag}")
        if earlier is not None:
            tags.remove(child.tag)
            tags.insert(tags.index(earlier) + 1 if earlier else 0, child.tag)
    return [node.child(tag) for tag in tags]
