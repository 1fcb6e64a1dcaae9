"""Typesets a list of references as a whole manuscript in PDF, for the tests and benchmarks that read it back."""

import io
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import reportlab
from reportlab.lib.enums import TA_JUSTIFY
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

# Each style's label, and the look of its paragraphs.
STYLES: dict[str, tuple[str, dict[str, Any]]] = {
    "numbered": ("[{}] ", {"leftIndent": 20, "firstLineIndent": -20, "alignment": TA_JUSTIFY}),
    "hanging": ("", {"leftIndent": 14, "firstLineIndent": -14}),
    "spaced": ("", {"spaceAfter": 5}),
    "dotted": ("{}. ", {"spaceAfter": 2}),
    "flush": ("", {}),
}
PROSE = "In the 12 trials of Ek and Ost (2001), paper moons raise no tides [1], and later work in 2014 agrees. " * 9
MARGIN, GUTTER = 60, 18
# It comes with the library, and lacks some letters of Eastern Europe, as the text layers of real files do.
_FONT = Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"


def manuscript(references: Sequence[str], style: str, columns: int, appendix: str = "Appendix A") -> bytes:
    """Returns a PDF with running heads, page numbers, some prose, the list, and an appendix."""
    pdfmetrics.registerFont(TTFont("Vera", _FONT))
    label, look = STYLES[style]
    body = ParagraphStyle("body", fontName="Vera", fontSize=9, leading=11)
    heading = ParagraphStyle("heading", fontName="Helvetica-Bold", fontSize=12, leading=15, spaceBefore=10)
    entry = ParagraphStyle("entry", body, **look)
    story = [Paragraph("1 Introduction", heading), *(Paragraph(PROSE, body) for _ in range(3))]
    story.append(Paragraph("References", heading))
    story += [Paragraph(label.format(number) + escape(text), entry) for number, text in enumerate(references, 1)]
    story += [Paragraph(appendix, heading), Paragraph(PROSE, body)]
    width = (A4[0] - 2 * MARGIN - GUTTER * (columns - 1)) / columns
    frames = [Frame(MARGIN + at * (width + GUTTER), MARGIN, width, A4[1] - 2 * MARGIN) for at in range(columns)]
    output = io.BytesIO()
    BaseDocTemplate(output, pagesize=A4, pageTemplates=[PageTemplate(frames=frames, onPage=_running_heads)]).build(
        story
    )
    return output.getvalue()


def _running_heads(canvas: Any, document: Any) -> None:
    canvas.setFont("Helvetica", 8)
    canvas.drawString(MARGIN, A4[1] - 40, "Toy Letters 12 (2020)" if document.page % 2 else "K. Ek and D. Ost")
    canvas.drawCentredString(A4[0] / 2, 35, str(document.page))
