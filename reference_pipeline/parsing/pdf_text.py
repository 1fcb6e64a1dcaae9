"""Takes the words of a PDF, and where they stand, out of its text layer.

PDFium does it in a process of its own: it is not thread-safe, and a small file can make it use any time and memory.
This file is that process's script, so it imports nothing of the project.
"""

import ctypes
import re
import resource
import subprocess
import sys
from typing import Any, NamedTuple

import orjson

MOST_PAGES = 2000
MOST_SECONDS = 60
MOST_MEMORY_MB = 1024
# PDFium gives a hyphen that ends a line as U+0002, and no line break after it.
_WORD = re.compile(r"[^\s\x02]*\x02|[^\s\x02]+")


class Word(NamedTuple):
    """Lengths are in points, from the lower left corner of the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str


def pages(content: bytes) -> list[list[Word]] | str:
    """Returns each page's words in the order that they were drawn, or else why the file cannot be read."""
    done = subprocess.run([sys.executable, "-P", __file__], input=content, capture_output=True, check=False)
    if done.returncode:
        return f"It is a PDF that could not be read in {MOST_SECONDS} seconds and {MOST_MEMORY_MB} MB of memory."
    found = orjson.loads(done.stdout)
    return found if isinstance(found, str) else [[Word(*word) for word in page] for page in found]


def _read(content: bytes) -> list[list[tuple[Any, ...]]] | str:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(content)
        if len(document) > MOST_PAGES:
            return f"It is a PDF of more than {MOST_PAGES:,} pages. Save the pages of the reference list by themselves."
        return [_words(page, pypdfium2.raw) for page in document]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error):
            return "It is a PDF that needs a password. Save a copy without one."
        return "It is a PDF, but damaged or incomplete."


def _words(page: Any, pdfium: Any) -> list[tuple[Any, ...]]:
    layer = page.get_textpage()
    handle, box, matrix = layer.raw, pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(128)
    codes = (pdfium.FPDFText_GetUnicode(handle, at) for at in range(layer.count_chars()))
    text = "".join(chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0xFFFE else "\ufffd" for code in codes)
    words = []
    for word in _WORD.finditer(text):
        first = word.start()
        pdfium.FPDFText_GetCharOrigin(handle, first, x, y)
        pdfium.FPDFText_GetLooseCharBox(handle, word.end() - 1, box)
        pdfium.FPDFText_GetMatrix(handle, first, matrix)
        pdfium.FPDFText_GetFontInfo(handle, first, font, len(font), None)
        size = abs(pdfium.FPDFText_GetFontSize(handle, first) * matrix.d)
        # Text that runs up the margin or across the page is a stamp.
        is_level = abs(matrix.b) < abs(matrix.a) / 4
        if is_level and all(abs(length) < 1e6 for length in (x.value, box.right, y.value, size)):
            words.append(
                (word[0].replace("\x02", "-"), x.value, box.right, y.value, size, font.value.decode("latin-1"))
            )
    page.close()
    return words


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_MB << 20, MOST_MEMORY_MB << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.stdout.buffer.write(orjson.dumps(_read(sys.stdin.buffer.read())))
