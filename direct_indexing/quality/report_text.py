"""A publisher's report for a terminal."""

from collections.abc import Iterator

from direct_indexing.money.shares import UNSPECIFIED
from iaticloud.console.terminal import cut, printable, table
from solr.fields import Document

LONGEST_EXAMPLE = 500


def describe(report: Document) -> str:
    """Returns the report as text."""
    name, title = report["publisher"]["name"], report["publisher"]["title"]
    heading = name if title == name else f"{title} ({name})"
    parts = [printable(f"{heading}: {report['activities']:,} activities, {report['spending_usd']:,.0f} USD spent.")]
    if not report["complete"]:
        parts.append("The index is incomplete, so these figures may be too low.")
    parts.append(_section("Mend first", list(_priorities(report["priorities"]))))
    parts.append(f"Datasets\n{_datasets(report['datasets'])}")
    parts.append(_section("Validation findings", list(_findings(report["findings"]))))
    parts.append(_section("Problems in indexing", list(_problems(report["problems"]))))
    return "\n\n".join(parts)


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([title, *(lines or ["  None."])])


def _priorities(faults: list[Document]) -> Iterator[str]:
    for rank, fault in enumerate(faults, 1):
        yield f"  {rank}. {fault['title']}: {_money(fault)} in {_activities(fault)}. {fault['advice']}"
        yield from (_example(example, example["detail"]) for example in fault["examples"])


def _money(fault: Document) -> str:
    amounts = [f"{each['amount']:,.0f} {each['currency']}" for each in fault["unconverted"]]
    if fault["value_usd"] or not amounts:
        amounts.insert(0, f"{fault['value_usd'] or 0:,.0f} USD")
    return " + ".join(amounts).replace(UNSPECIFIED, "of no known currency")


def _datasets(datasets: list[Document]) -> str:
    headings = ("name", "status", "validation", "activities", "updated", "latest transaction", "read", "error")
    rows = [
        (
            dataset["name"],
            dataset["status"],
            dataset["validation"].get("status", "not yet"),
            dataset["activities"],
            *(dataset[day] or "-" for day in ("last_updated", "latest_transaction", "last_read")),
            dataset["error"],
        )
        for dataset in datasets
    ]
    return table(headings, rows)


def _findings(kinds: list[Document]) -> Iterator[str]:
    for kind in kinds:
        extra = " (extra)" if kind["extra"] else ""
        yield f"  {kind['severity']} {kind['id']}{extra}: {_extent(kind)}"
        yield from (_example(example, example["message"]) for example in kind["examples"])


def _problems(kinds: list[Document]) -> Iterator[str]:
    for kind in kinds:
        yield f"  {kind['kind']}: {_extent(kind)}"
        for example in filter(None, kind["examples"]):
            published = " ".join(filter(None, (example["field"], cut(example["text"], 60))))
            yield _example(example, f"{published}: {example['action']}".removeprefix(": "))


def _extent(kind: Document) -> str:
    if not kind["activities"]:
        return f"{kind['count']:,}"
    return f"{kind['count']:,} in {_activities(kind)}, with spending of {kind['value_usd']:,.0f} USD"


def _activities(kind: Document) -> str:
    return "1 activity" if kind["activities"] == 1 else f"{kind['activities']:,} activities"


def _example(example: Document, text: str) -> str:
    place = f"{example['dataset']}:{example['line']}" if example["line"] else example["dataset"]
    return "       " + cut(printable("  ".join(filter(None, (place, example["activity"], text)))), LONGEST_EXAMPLE)
