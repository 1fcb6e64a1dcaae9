"""An activity's chain as a drawing, with the payers at the top, and as a table."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass

from django.utils.text import Truncator

from direct_indexing.chains.building import Extent, chain_of
from direct_indexing.explorer.shared.addresses import activity_url, in_currency, organisation_url
from direct_indexing.explorer.shared.paging import Pager
from solr.fields import Document

SHOWN = Extent(depth=4, most_nodes=300)
BOX_HEIGHT, ROW_GAP, COLUMN_GAP = 70, 56, 14
LETTER_WIDTH, PADDING = 7, 10
_KINDS = {"missing": "Not in this index", "partner": "No linked activity"}
_DECLARERS = {"both": "Both", "payer": "The payer", "receiver": "The receiver"}


@dataclass(frozen=True)
class Canvas:
    name: str
    columns: int
    box_width: int


CANVASES = (Canvas("broad", columns=4, box_width=264), Canvas("slim", columns=2, box_width=156))


def context(identifier: str, currency: str, pager: Pager) -> Document | None:
    """What the template needs, or None if no money links the activity to anyone."""
    chain = chain_of(identifier, currency, SHOWN)
    if not chain or not chain["links"]:
        return None
    nodes = {node["id"]: _labelled(node, currency) for node in chain["nodes"]}
    nodes[chain["id"]] |= {"kind": "current", "url": ""}
    links = sorted(chain["links"], key=lambda link: (_distance(link, nodes), -_amount(link)))
    rows = [
        link | {"from": nodes[link["from"]], "to": nodes[link["to"]], "declared_by": _DECLARERS[link["declared_by"]]}
        for link in links
    ]
    return {
        "drawings": [_drawing(canvas, nodes, links) for canvas in CANVASES],
        "rows": pager.of("links", rows),
        "left_out": sum(chain["left_out"].values()),
    }


def _labelled(node: Document, currency: str) -> Document:
    of_organisation = in_currency(organisation_url(node["organisation"] or ""), currency)
    shown = {"label": node["id"], "url": "", "note": _KINDS.get(node["kind"]), "organisation_url": of_organisation}
    if node["kind"] == "activity":
        shown |= {"label": node["title"] or node["id"], "url": in_currency(activity_url(node["id"]), currency)}
    elif node["kind"] == "partner":
        shown |= {"label": node["organisation_name"], "url": of_organisation}
    return node | shown


def _distance(link: Document, nodes: dict[str, Document]) -> tuple[int, int]:
    """Sorts the links nearest to the activity first, and of those the ones above it."""
    levels = nodes[link["from"]]["level"], nodes[link["to"]]["level"]
    return max(map(abs, levels)), levels[0]


def _amount(link: Document) -> float:
    """What the payer says that it paid, or else what the receiver says that it got."""
    reports = (link["payer_reports"], link["receiver_reports"])
    return next((report["paid"] for report in reports if report and report["paid"]), 0.0)


def _drawing(canvas: Canvas, nodes: dict[str, Document], links: list[Document]) -> Document:
    rows = _rows(canvas, nodes, links)
    step = canvas.box_width + COLUMN_GAP
    width = step * max(map(len, rows))
    boxes = {}
    for number, row in enumerate(rows):
        left = (width - step * len(row) + COLUMN_GAP) // 2
        for place, node in enumerate(row):
            position = {"x": left + place * step, "y": 2 + number * (BOX_HEIGHT + ROW_GAP)}
            boxes[node["id"]] = node | position | _lines(node, canvas)
    drawn = [link for link in links if link["from"] in boxes and link["to"] in boxes]
    return {
        "canvas": canvas,
        "width": width,
        "height": len(rows) * (BOX_HEIGHT + ROW_GAP) - ROW_GAP + 4,
        "box_height": BOX_HEIGHT,
        "boxes": boxes.values(),
        "arrows": [
            _arrow(link, boxes, canvas, drawn) for link in drawn if boxes[link["from"]]["y"] < boxes[link["to"]]["y"]
        ],
    }


def _rows(canvas: Canvas, nodes: dict[str, Document], links: list[Document]) -> list[list[Document]]:
    """Each level's largest nodes among those linked to one that is drawn, and a box that counts the rest."""
    levels = defaultdict(list)
    for node in nodes.values():
        levels[node["level"]].append(node)
    rows = {0: levels[0]}
    for level in sorted(levels.keys() - {0}, key=abs):
        nearer = level - 1 if level > 0 else level + 1
        weights = _weights(links, [node["id"] for node in rows.get(nearer, ())])
        linked = [node for node in levels[level] if node["id"] in weights]
        linked.sort(key=lambda node: -weights[node["id"]][1])
        room = canvas.columns if len(levels[level]) <= canvas.columns else canvas.columns - 1
        # In the order of the boxes that they are linked to, so that few arrows cross.
        rows[level] = sorted(linked[:room], key=lambda node: weights[node["id"]][0])
        if rest := len(levels[level]) - len(rows[level]):
            rows[level].append(
                {"id": f"more {level}", "kind": "more", "label": f"{rest:,} more", "note": "See the table"}
            )
    return [rows[level] for level in sorted(rows)]


def _weights(links: list[Document], drawn: list[str]) -> dict[str, tuple[int, float]]:
    """For each node that is linked to a drawn one: that one's place in its row, and the amount between them."""
    weights: dict[str, tuple[int, float]] = {}
    for link in links:
        for one, other in ((link["from"], link["to"]), (link["to"], link["from"])):
            if one in drawn:
                weights.setdefault(other, (drawn.index(one), _amount(link)))
    return weights


def _lines(node: Document, canvas: Canvas) -> Document:
    letters = (canvas.box_width - 2 * PADDING) // LETTER_WIDTH
    below = node["note"] or node["organisation_name"] or ""
    lines = textwrap.wrap(node["label"][:300], letters, max_lines=2, placeholder="…")
    if node["kind"] == "missing" and node["organisation"]:
        lines = [Truncator(line).chars(letters) for line in (node["label"], node["organisation_name"])]
    return {
        "lines": lines,
        "below": Truncator(below).chars(letters + 2),
    }


def _arrow(link: Document, boxes: dict[str, Document], canvas: Canvas, drawn: list[Document]) -> Document:
    payer, receiver = boxes[link["from"]], boxes[link["to"]]
    from_x, to_x = (box["x"] + canvas.box_width // 2 for box in (payer, receiver))
    from_y, to_y = payer["y"] + BOX_HEIGHT, receiver["y"]
    middle = (from_y + to_y) // 2
    arrow = {
        "path": f"M{from_x} {from_y}C{from_x} {middle} {to_x} {middle} {to_x} {to_y - 7}",
        "head": f"M{to_x - 4} {to_y - 8}h8l-4 7z",
        "is_confirmed": link["declared_by"] == "both",
        "amount": _amount(link),
    }
    # An amount stands at an end that the arrow has to itself, or else only in the table.
    if [each["to"] for each in drawn].count(link["to"]) == 1:
        return arrow | {"x": to_x + 8, "y": to_y - 6}
    if [each["from"] for each in drawn].count(link["from"]) == 1:
        return arrow | {"x": from_x + 8, "y": from_y + 14}
    return arrow | {"amount": 0}
