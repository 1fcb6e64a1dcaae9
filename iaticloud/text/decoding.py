from charset_normalizer import from_bytes

from iaticloud.errors import Refused

# What editors and spreadsheets write, in order of preference.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(content: bytes) -> str:
    """The text of a file as users save it, without its byte order mark. Line ends are left as they are."""
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not readings:
        raise Refused("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    # Not the library's `best`, which takes UTF-8 that is rich in symbols for Windows-1252.
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
