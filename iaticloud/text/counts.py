"""Writes a number of things in words."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """Returns `1 dataset` or `2,000 datasets`. Give `plural` for a noun that does not just add an s."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"
