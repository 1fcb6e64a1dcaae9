from charset_normalizer import from_bytes

from iaticloud.errors import Refused

# What editors and spreadsheets write. Offered every code page, the library mistakes short files for rare ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(content: bytes) -> str:
    """The text of a file as users save it, without its byte order mark. Line ends are left as they are."""
    text = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    if text is None:
        raise Refused("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text)
