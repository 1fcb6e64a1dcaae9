"""A run's summary, for people."""

from collections.abc import Iterator
from typing import Any

from iaticloud.console.terminal import printable, table
from iaticloud.text.counts import counted

_SKIPPED_NAMED = 5


def describe(summary: dict[str, Any]) -> Iterator[str]:
    """Yields the paragraphs and tables that say what a job loaded, wrote and refused."""
    counts = ", ".join(f"{count} {result}" for result, count in summary["datasets"].items() if count)
    yield f"Datasets: {counts or 'none'}.\n"
    cores = [(core, held, summary["written"][core]) for core, held in summary["cores"].items()]
    yield table(("core", "holds", "written now"), cores)
    if problems := summary["problems"]:
        yield f"\nProblems: {sum(problems.values())}. The `problems` command lists them."
        yield table(("kind", "count"), problems.items())
    if notes := summary.get("notes"):
        yield ""
        yield from map(printable, notes)
    if refused := summary.get("refused"):
        yield "\nNot loaded:"
        yield from (f"  {printable(each['dataset'])}: {printable(each['reason'])}" for each in refused)
    if skipped := summary.get("skipped"):
        named = ", ".join(map(printable, skipped[:_SKIPPED_NAMED]))
        files = counted(len(skipped), "file that is", "files that are")
        yield f"\nPassed over {files} not .xml or .zip, such as {named}."
