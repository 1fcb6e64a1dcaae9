"""The command line of ADSReferencePipeline, and `export`, `cited-by` and `remove`."""

import math
from argparse import ArgumentTypeError
from pathlib import Path

from iaticloud.console.subcommands import Subcommands
from reference_pipeline.pipeline import commands


def add_subcommands(subcommands: Subcommands) -> None:
    """Declares the subcommands that resolve source files and report on them."""
    parser = subcommands.add("RESOLVE", commands.resolve, "Resolve source files, or stored references again.")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("-s", "--source_filenames", nargs="+", type=Path, metavar="FILE", help="these files")
    what.add_argument("-p", "--path", type=Path, metavar="FOLDER", help="the files under this folder; needs -e")
    what.add_argument("-c", "--confidence", type=_number, metavar="CUTOFF", help="references that score lower")
    what.add_argument("-b", "--bibstem", help="references that were resolved to this bibstem")
    what.add_argument("-y", "--year", type=_year, help="references that were resolved to this year")
    what.add_argument("-f", "--fail", action="store_true", help="references that were queued and never answered")
    parser.add_argument("-e", "--extension", nargs="+", help="raw, .raw or '*.raw'")
    parser.add_argument("-d", "--days", type=_number, help="only files modified, or references run, in the last DAYS")
    parser.add_argument("--keep-deleted", action="store_true", help="with -p, keep the links of deleted files")

    parser = subcommands.add(
        "DIAGNOSTICS", commands.diagnostics, "Count the tables' rows, describe sources or try a file."
    )
    parser.add_argument("-b", "--bibcodes", nargs="+", default=[], metavar="BIBCODE", help="these citing papers")
    parser.add_argument("-s", "--source_filenames", nargs="+", default=[], metavar="FILE", help="these files' papers")
    parser.add_argument("-p", "--parse_filename", type=Path, metavar="FILE", help="name this file's parser")

    parser = subcommands.add("STATS", commands.stats, "Show stored results.")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("-p", "--publisher", help="list the files that were read from this publisher")
    what.add_argument("-b", "--bibcode", help="the results of this citing paper")
    what.add_argument("-s", "--source_filename", metavar="FILE", help="the results of this file")
    what.add_argument("-c", "--count", action="store_true", help="count the four tables' rows")

    parser = subcommands.add("export", commands.export, "Write the citation links as CSV.", json="")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="by default, standard output")
    parser.add_argument("--min-score", type=_number, default=0, help="leave out links that score lower")

    parser = subcommands.add("cited-by", commands.cited_by, "List the papers that cite a work.")
    parser.add_argument("id", metavar="ID", help="the work's id in the catalogue, or its DOI, arXiv id or PMID")

    parser = subcommands.add("remove", commands.remove, "Delete source files' runs, links and decisions.")
    parser.add_argument("files", nargs="*", metavar="FILE", help="these files, whether or not they still exist")
    parser.add_argument("--missing", action="store_true", help="only files that no longer exist; with no FILE, all")


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number of 0 or more")
    return number


def _year(text: str) -> int:
    if not (len(text) == 4 and text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"{text!r} is not a year of four digits")
    return int(text)
