"""The catalogue's subcommands of `references`."""

import io
import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import orjson
from django.conf import settings

from iaticloud.console.commands import ProductCommand, invocation
from iaticloud.console.subcommands import Options, Subcommands
from iaticloud.console.terminal import ShowProgress, printable, progress_bar
from iaticloud.errors import Refused
from iaticloud.search import solr_running
from iaticloud.storage.database import chunks
from iaticloud.text.counts import counted
from iaticloud.text.decoding import decode
from reference_pipeline.catalogue import loading
from reference_pipeline.catalogue.files import FORMATS
from reference_pipeline.models.catalogue import Record
from reference_pipeline.reference import NO_BIBCODE, Reference
from reference_pipeline.resolving.service import BATCH, resolve


def add_subcommands(subcommands: Subcommands) -> None:
    """Declares the subcommands that fill the catalogue and try it."""
    parser = subcommands.add("load", load, "Add records to the catalogue, or update them.", needs_solr=True)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=f"{FORMATS}; gzipped or not")

    parser = subcommands.add("load-journals", load_journals, "Add a list of journal names and abbreviations.", json="")
    parser.add_argument("file", type=Path, metavar="FILE", help="a bibstem, a tab and a name on each line")

    subcommands.add(
        "rebuild", rebuild, "Build the bibliography core again from the stored records.", needs_solr=True, json=""
    )

    parser = subcommands.add(
        "match", match, "Resolve one reference a line, storing nothing.", json="one JSON object a line"
    )
    parser.add_argument("file", metavar="FILE", help="or - for standard input")


def load(command: ProductCommand, options: Options) -> None:
    """Loads catalogue files, and reports what was added and what could not be read."""
    with progress_bar() as show:
        loaded = loading.load(options["files"], show)
        retried = _retry_unresolved(show)
    if options["json"]:
        command.print_json(asdict(loaded) | {"retried": retried})
    else:
        command.stdout.write(
            f"Read {counted(loaded.read, 'record')}, {loaded.added:,} of them new. "
            f"The catalogue holds {loaded.total:,}."
        )
        _report_retried(command, retried)
    if loaded.problems:
        raise Refused(loaded.refusal())


def load_journals(command: ProductCommand, options: Options) -> None:
    """Loads a list of journal names, and reports how many were new."""
    command.stdout.write(f"Added {loading.load_journals(options['file']):,} journal names.")
    _report_retried(command, _retry_unresolved(None))


def _retry_unresolved(show: ShowProgress | None) -> int:
    from reference_pipeline.pipeline import delivery, rematching

    queued = rematching.queue_matchable()
    delivery.finish(queued, show)
    return len(queued)


def _report_retried(command: ProductCommand, retried: int) -> None:
    if retried:
        command.stdout.write(f"Tried {counted(retried, 'unresolved reference')} again.")


def rebuild(command: ProductCommand, options: Options) -> None:
    """Rebuilds the `bibliography` core from the stored records."""
    with progress_bar() as show:
        total = loading.rebuild(show)
    command.stdout.write(f"Indexed {counted(total, 'record')}.")


def match(command: ProductCommand, options: Options) -> None:
    """Resolves each line of a file, blank ones too, so that line N of the output is about line N of the file."""
    content = sys.stdin.buffer.read() if options["file"] == "-" else Path(options["file"]).read_bytes()
    remote = settings.REFERENCES_RESOLVER_URL
    if not remote and not Record.objects.exists():
        raise Refused(f"The catalogue is empty. Fill it with `{invocation()} references load FILE`.")
    lines = (line.strip() for line in io.StringIO(decode(content), newline=None))
    with nullcontext() if remote else solr_running():
        for batch in chunks(lines, BATCH):
            resolutions = resolve([Reference(line) for line in batch])
            command.stdout.write(
                "\n".join(
                    orjson.dumps({**vars(found), "reference": line}).decode()
                    if options["json"]
                    else f"{found.score:.3f}  {printable(found.bibcode or NO_BIBCODE)}  {printable(line)}"
                    for line, found in zip(batch, resolutions, strict=True)
                )
            )
