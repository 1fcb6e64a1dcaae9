from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db.models import Q

from hdx_adapter.jobs import storing
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.packages import label, typed_tags
from hdx_adapter.models import Dataset
from hdx_adapter.remote import searches
from hdx_adapter.remote.addresses import parse_address
from hdx_adapter.remote.saved import ErrorReply, read_package
from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import printable, progress_bar, table
from iaticloud.errors import Refused

WITHOUT_SOLR = ("map", "list", "announce")


class Command(ProductCommand):
    """The services are imported by the actions that use them, so that `map` loads no HTTP library."""

    help = "Map, register, harvest and refresh packages of the Humanitarian Data Exchange."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        mapper = actions.add_parser("map", help="print the metadata and tags for a saved package_show reply")
        mapper.add_argument("file", type=Path)
        register = actions.add_parser("register", help="register packages")
        register.add_argument("packages", nargs="+", metavar="PACKAGE", help="a name, id, HDX address or saved reply")
        harvest = actions.add_parser("harvest", help="register every package that matches; with no terms, all of HDX")
        harvest.add_argument("search", nargs="*", help="words or a query, as in HDX's own search")
        harvest.add_argument("--country", action="append", default=[], help="an ISO2 or ISO3 code, or a name")
        harvest.add_argument("--organisation", "--organization", action="append", default=[], help="as ocha-yemen")
        tag = actions.add_parser("tag", help="add tags of your own, which a refresh leaves alone")
        tag.add_argument("dataset", help="a dataset's id, or a package for all of its datasets")
        tag.add_argument("tags", nargs="+", metavar="TAG")
        tag.add_argument("--remove", action="store_true", help="take these tags away again")
        announce = actions.add_parser("announce", help="ask the gateway at CT_URL to send registrations here")
        announce.add_argument("url", metavar="URL", help="this site's address, as the gateway reaches it")
        actions.add_parser("refresh", help="fetch every registered package again")
        actions.add_parser("rebuild", help="fill the hdx core anew from the database")
        listing = actions.add_parser("list", help="show the datasets, with their status and reason")
        listing.add_argument("--status", choices=[each for each in Dataset.Status.values if each != "removed"])

        choice = register.add_mutually_exclusive_group()
        for takes_one in (mapper, choice):
            takes_one.add_argument("--resource", default="", help="the id or name of the resource to use")
        for takes_all in (choice, harvest):
            takes_all.add_argument("--each-resource", action="store_true", help="a dataset for each JSON and CSV one")
        for action in (mapper, register):
            action.add_argument("--name", default="", help="the name for a package that has no title")
            action.add_argument("--application", action="append", default=[], help="the application's tag")
        for action in actions.choices.values():
            action.add_argument("--json", action="store_true", help="print JSON")

    def execute(self, *args: Any, **options: Any) -> Any:
        self.needs_solr = options["action"] not in WITHOUT_SOLR
        return super().execute(*args, **options)

    def handle(self, *args: Any, **options: Any) -> None:
        self.options = options
        getattr(self, f"_{options['action']}")()

    def _wish(self) -> Wish:
        return Wish(
            resource=label(self.options["resource"]),
            each_resource=self.options.get("each_resource", False),
            name=label(self.options["name"]),
            applications=tuple(map(label, self.options["application"])),
        )

    def _map(self) -> None:
        try:
            mapped = storing.map_resource(read_package(self.options["file"]), self._wish())
        except ErrorReply as error:
            mapped = {"status": Dataset.Status.FAILED, "reason": str(error)}
        details = {"reason": mapped["reason"]} if mapped["reason"] else mapped["metadata"] | {"tags": mapped["tags"]}
        self.print_json({"status": mapped["status"]} | details)

    def _register(self) -> None:
        from hdx_adapter.jobs import registering
        from hdx_adapter.remote.client import Hdx

        hdx, wish = Hdx(), self._wish()
        datasets: list[Dataset] = []
        for text in dict.fromkeys(self.options["packages"]):
            try:
                if _is_file(text):
                    datasets += registering.register_package(read_package(Path(text)), wish)
                else:
                    datasets += registering.register(hdx, text, wish)
            except (Refused, OSError) as refusal:
                datasets.append(Dataset(package_name=label(text), status=Dataset.Status.FAILED, reason=str(refusal)))
        problems = registering.publish(datasets)
        self._print_datasets(datasets, in_full=True)
        if failures := sum(bool(dataset.fault) or dataset.status != Dataset.Status.PUBLISHED for dataset in datasets):
            problems.insert(0, f"{failures} of {len(datasets)} did not succeed.")
        if any(dataset.choices for dataset in datasets):
            problems.append("Choose with --resource, or take every JSON and CSV one with --each-resource.")
        if any(dataset.fault for dataset in datasets):
            problems.append("The next periodic run, or `hdx refresh`, asks HDX again for what it did not answer.")
        if problems:
            raise CommandError(" ".join(problems))

    def _harvest(self) -> None:
        from hdx_adapter.jobs import bulk

        filters = searches.filters(self.options["country"], self.options["organisation"])
        planned = bulk.plan_harvest(" ".join(self.options["search"]), filters, self.options["each_resource"])
        with progress_bar() as show:
            counts = bulk.harvest(planned, show)
        self._print_counts(counts)

    def _tag(self) -> None:
        from hdx_adapter.jobs import registering

        datasets = _datasets_named(self.options["dataset"])
        tags = typed_tags(",".join(self.options["tags"]))
        for dataset in datasets:
            if self.options["remove"]:
                storing.retag(dataset, drop=tags)
            else:
                storing.retag(dataset, add=tags)
        problems = registering.publish(datasets)
        if self.options["json"]:
            self.print_json([{"id": dataset.pk, "tags": dataset.all_tags} for dataset in datasets])
        else:
            for dataset in datasets:
                self.stdout.write(printable(f"{dataset}: {', '.join(dataset.all_tags)}"))
        if problems:
            raise CommandError(" ".join(problems))

    def _announce(self) -> None:
        from hdx_adapter.remote import gateway

        token = gateway.announce(self.options["url"])
        if self.options["json"]:
            self.print_json({"token": token})
            return
        self.stdout.write("The gateway has taken the announcement.")
        if token:
            self.stdout.write(printable(f"Set CT_TOKEN to the token that it gave: {token}"))

    def _refresh(self) -> None:
        from hdx_adapter.jobs import bulk

        with progress_bar() as show:
            counts = bulk.refresh(show)
        self._print_counts(counts)

    def _rebuild(self) -> None:
        from hdx_adapter.jobs import bulk

        self._print_counts(bulk.rebuild())

    def _list(self) -> None:
        datasets = storing.live().defer("metadata", "tags", "facts", "choices").order_by("package_name", "pk")
        status = self.options["status"]
        self._print_datasets(list(datasets.filter(status=status) if status else datasets))

    def _print_counts(self, counts: dict[str, int]) -> None:
        if self.options["json"]:
            self.print_json(counts)
        else:
            self.stdout.write(", ".join(f"{name}: {count:,}" for name, count in counts.items() if count) or "No work.")

    def _print_datasets(self, datasets: list[Dataset], in_full: bool = False) -> None:
        rows = [
            {
                "id": dataset.pk,
                "package": dataset.package_name,
                "status": dataset.status,
                "resource": dataset.resource_name,
                "reason": dataset.fault or dataset.reason,
            }
            for dataset in datasets
        ]
        if self.options["json"]:
            self.print_json(rows)
        else:
            cells = ((each.package_name, each.status, each.short_reason or each.resource_name) for each in datasets)
            self.stdout.write(table(["package", "status", "resource or reason"], cells, widest=100))
            for dataset in datasets:
                if dataset.fault or (in_full and dataset.reason != dataset.short_reason):
                    self.stdout.write(printable(f"{dataset.package_name}: {dataset.fault or dataset.reason}"))


def _datasets_named(text: str) -> list[Dataset]:
    found = storing.live().filter(pk=label(text))
    if not found:
        package = parse_address(text).package
        found = storing.live().filter(Q(package_id=package) | Q(package_name=package))
    if not found:
        raise Refused(f"No registered dataset is named {text!r}. `hdx list` shows them.")
    return list(found)


def _is_file(text: str) -> bool:
    """No package has a dot in its name, so a mistyped file name is not sent to HDX."""
    return "://" not in text and (Path(text).is_file() or text.lower().endswith(".json"))
