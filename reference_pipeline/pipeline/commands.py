"""What the pipeline's subcommands of `references` do and print. Each imports only what it needs, to start quickly."""

from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from iaticloud.console.commands import ProductCommand, invocation
from iaticloud.console.subcommands import Options
from iaticloud.console.terminal import printable, progress_bar, table
from iaticloud.errors import Refused
from iaticloud.outages import EXPECTED_FAILURES
from iaticloud.text.counts import counted
from reference_pipeline.models.pipeline import Resolved
from reference_pipeline.parsing.papers import Citation
from reference_pipeline.pipeline import departures, discovery, reports, reprocessing

MOST_DAYS = 365_000


def resolve(command: ProductCommand, options: Options) -> None:
    """Reads the named files, or queues stored references again, resolves them and prints the counts."""
    from iaticloud.runs import tracking
    from reference_pipeline.pipeline import delivery, intake

    since = None if options["days"] is None else timezone.now() - timedelta(days=min(options["days"], MOST_DAYS))
    paths = _paths(options, since)
    outage = None
    with progress_bar() as show:
        if paths is None:
            taken = intake.Intake(queued=reprocessing.queue_again(_stored(options, since)))
        else:
            with tracking.tracked("Read reference files", show=show) as tracker:
                tracker.phase("Reading files", len(paths))
                taken = intake.take(paths, tracker.advance)
                tracker.summary.update(taken.counts)
            _withdraw_deleted(command, options)
        try:
            delivery.finish(taken.queued, show)
        except EXPECTED_FAILURES as error:
            outage = error
    counts = reports.states(taken.queued)
    if options["json"]:
        by_state = {state: counts[state] for state in Resolved.State.values}
        command.print_json(
            {"files": taken.files, "references": len(taken.queued), **by_state, "problems": taken.problems}
        )
    else:
        read = "" if paths is None else f"{counted(taken.files - len(taken.problems), 'file')} read. "
        states = ", ".join(f"{counts[state]:,} {state}" for state in Resolved.State.values if counts[state])
        command.stdout.write(f"{read}{counted(len(taken.queued), 'reference')}{states and ': '}{states}.")
    _refuse_if_incomplete(taken.problems, counts, outage)


def _paths(options: Options, since: datetime | None) -> list[Path] | None:
    if bool(options["path"]) != bool(options["extension"]):
        raise Refused("-p and -e go together, as in: RESOLVE -p sources -e raw")
    if options["source_filenames"] and since:
        raise Refused("-d does not go with -s, which reads the files that it names whatever their age.")
    if not options["path"]:
        return options["source_filenames"]
    paths = discovery.files_under(options["path"], options["extension"], since)
    if not paths and not since and not departures.deleted_from(options["path"]):
        raise Refused(f"No file under {options['path']} matches {' '.join(options['extension'])}.")
    return paths


def _withdraw_deleted(command: ProductCommand, options: Options) -> None:
    if not options["path"] or options["keep_deleted"]:
        return
    if withdrawn := departures.withdraw_deleted(options["path"]):
        command.stderr.write(f"Withdrew the links of {counted(withdrawn, 'deleted file')}.")


def _stored(options: Options, since: datetime | None) -> Any:
    rows = reprocessing.latest(since)
    if options["confidence"] is not None:
        return reprocessing.below(rows, options["confidence"])
    if options["bibstem"] is not None:
        if not options["bibstem"].strip(". "):
            raise Refused("-b needs a bibstem, such as ApJ.")
        return reprocessing.of_bibstem(rows, options["bibstem"])
    if options["year"] is not None:
        return reprocessing.of_year(rows, options["year"])
    return reprocessing.unanswered(rows)


def _refuse_if_incomplete(problems: dict[str, str], counts: Counter[str], outage: Exception | None) -> None:
    lines = [printable(f"{filename} was not read. {problem}") for filename, problem in problems.items()]
    if outage:
        left = counted(counts[Resolved.State.QUEUED], "reference")
        lines += [str(outage), f"{left} still queued. To finish: {invocation()} RESOLVE -f"]
    if failed := counts[Resolved.State.FAILED]:
        lines.append(f"The resolver broke on {counted(failed, 'reference')}; the evidence has the error.")
    if lines:
        raise Refused("\n".join(lines))


def diagnostics(command: ProductCommand, options: Options) -> None:
    """Prints what is known of the named sources, what a file would parse to, or the tables' sizes."""
    bibcodes, filenames = options["bibcodes"], options["source_filenames"]
    if options["parse_filename"]:
        _try_file(command, options["parse_filename"], options["json"])
    elif not (bibcodes or filenames):
        _table_counts(command, options["json"])
    elif not (described := reports.diagnostics(reports.sources(bibcodes, filenames))):
        raise Refused(f"No source has been read for {' '.join([*bibcodes, *filenames])}.")
    elif options["json"]:
        command.print_json(described)
    else:
        blocks = ([f"{name:34}{printable(value)}" for name, value in each.items() if value != ""] for each in described)
        command.stdout.write("\n\n".join(map("\n".join, blocks)))


def _try_file(command: ProductCommand, path: Path, as_json: bool) -> None:
    from reference_pipeline.pipeline import intake

    try:
        parsed = intake.parse(path)
    except Refused as refusal:
        raise Refused(f"{path} cannot be processed. {refusal}") from None
    if as_json:
        papers = [
            {
                "bibcode": paper.key,
                "references": [_described(citation) for citation in paper.citations],
            }
            for paper in parsed.papers
        ]
        command.print_json({"parser": parsed.parser, "papers": papers})
    else:
        command.stdout.write(f"{printable(path)} can be processed, by the {parsed.parser} parser.")
        command.stdout.write(
            table(["citing", "references"], ([each.key, len(each.citations)] for each in parsed.papers))
        )


def _described(citation: Citation) -> dict[str, object]:
    values = vars(citation.reference) | {"bibcode": citation.bibcode, "works": [work.text for work in citation.works]}
    return {name: value for name, value in values.items() if value}


def _table_counts(command: ProductCommand, as_json: bool) -> None:
    counts = reports.table_counts()
    if as_json:
        command.print_json(counts)
    else:
        rows = ([name, count, reports.TABLES[name][1]] for name, count in counts.items())
        command.stdout.write(table(["table", "rows", "holds"], rows))


def stats(command: ProductCommand, options: Options) -> None:
    """Prints a source's results, a publisher's files, or the tables' sizes."""
    if options["count"]:
        _table_counts(command, options["json"])
    elif options["publisher"] is not None:
        _publisher_files(command, options["publisher"], options["json"])
    elif options["bibcode"] is not None:
        _results(command, reports.sources(bibcodes=[options["bibcode"]]), options["bibcode"], options["json"])
    else:
        name = options["source_filename"]
        _results(command, reports.sources(filenames=[name]), name, options["json"])


def _publisher_files(command: ProductCommand, publisher: str, as_json: bool) -> None:
    filenames = reports.files_of(publisher)
    if as_json:
        command.print_json(filenames)
    elif filenames:
        command.stdout.write("\n".join(map(printable, filenames)))
    else:
        known = ", ".join(reports.parsers()) or "none"
        command.stdout.write(f"No files have been read from {printable(publisher)}. Publishers so far: {known}.")


def _results(command: ProductCommand, sources: Any, name: str, as_json: bool) -> None:
    problems = set(sources.values_list("problem", flat=True))
    if not problems:
        raise Refused(f"No source has been read for {name}.")
    results = reports.results(sources)
    for problem in filter(None, problems):
        if not results:
            raise Refused(f"{name} could not be read. {problem}")
        command.stderr.write(f"These results are from an earlier version of the file. The present one: {problem}")
    if as_json:
        command.print_json(results)
        return
    if results:
        is_compared = any(row["comparison"] for row in results)
        columns = [name for name in results[0] if is_compared or not name.startswith(("classic", "comparison"))]
        columns.remove("part")  # the works of one entry stand one below another
        command.stdout.write(table(columns, ([row[name] for name in columns] for row in results)))
    command.stdout.write(f"Num References: {len(results)}")
    resolved = [row for row in results if row["bibcode"]]
    command.stdout.write(f"Num References Resolved: {len(resolved)}")
    if compared := Counter(row["comparison"] for row in results if row["comparison"]):
        command.stdout.write("Against classic: " + ", ".join(f"{n} {state}" for state, n in compared.most_common()))


def export(command: ProductCommand, options: Options) -> None:
    """Writes the citation links as CSV."""
    from iaticloud.exports.csv import CsvStyle, csv_chunks

    links = reports.links(Resolved.objects.filter(score__gte=options["min_score"]))
    if options["file"]:
        with options["file"].open("wb") as file:
            file.writelines(csv_chunks(reports.LINK_COLUMNS, links))
    else:
        for chunk in csv_chunks(reports.LINK_COLUMNS, links, CsvStyle(newline="\n", bom=False)):
            command.stdout.write(chunk.decode(), ending="")
    if queued := Resolved.objects.filter(state=Resolved.State.QUEUED).count():
        command.stderr.write(f"{counted(queued, 'reference')} still queued: links may be missing or out of date.")


def cited_by(command: ProductCommand, options: Options) -> None:
    """Prints the papers that cite a work, and their number."""
    from reference_pipeline.pipeline import citations

    found = citations.cited_by(options["id"])
    if found is None:
        raise Refused(f"The catalogue has no record {printable(options['id'])}.")
    if options["json"]:
        command.print_json(found)
        return
    if found["cited_by"]:
        command.stdout.write(table(["citing", "score", "item"], (list(each.values()) for each in found["cited_by"])))
    command.stdout.write(f"{printable(found['bibcode'])} is cited by {counted(found['count'], 'paper')}.")


def remove(command: ProductCommand, options: Options) -> None:
    """Deletes all that is stored of the named files, or of those that no longer exist."""
    if not (options["files"] or options["missing"]):
        raise Refused("Name the files to remove, or give --missing.")
    for name in options["files"]:
        matching = reports.sources(filenames=[name]).values("filename").order_by().distinct().count()
        if matching != 1:
            raise Refused(f"{printable(name)} names {counted(matching, 'file')} that were read. Give its whole path.")
    sources = dict(reports.sources(filenames=options["files"]).values_list("pk", "filename"))
    if options["missing"]:
        sources = {pk: filename for pk, filename in sources.items() if departures.is_missing(filename)}
    papers, files = departures.remove(sources), len(set(sources.values()))
    if options["json"]:
        command.print_json({"files": files, "papers": papers})
    else:
        command.stdout.write(f"Removed {counted(papers, 'paper')} of {counted(files, 'file')}.")
