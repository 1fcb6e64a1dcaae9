"""Tells which sources list the same citing paper."""

from reference_pipeline.models.pipeline import Source
from reference_pipeline.parsing.marks import BIBCODE


def is_named(source: Source) -> bool:
    """Returns whether the paper has an id of its own. Otherwise it goes by its file's name, which others may share."""
    return source.bibcode != source.key or bool(BIBCODE.fullmatch(source.bibcode))


def paper_of(source: Source) -> str | int:
    """Returns what the sources of one paper have in common."""
    return source.bibcode if is_named(source) else source.pk
