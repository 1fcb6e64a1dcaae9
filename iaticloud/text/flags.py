from iaticloud.errors import Refused

_SPELLINGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def flag(value: object) -> bool:
    """A task's yes-or-no argument, as operators type it into JSON: true, 1 or "True"."""
    try:
        return _SPELLINGS[str(value).strip().lower()]
    except KeyError:
        raise Refused(f"{value!r} is neither true nor false.") from None
