from pathlib import Path

from django.core.management import CommandError
from django.db.models import Q

from hdx_adapter.jobs import storing
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.packages import label, typed_tags
from hdx_adapter.models import Dataset
from hdx_adapter.remote import searches
from hdx_adapter.remote.addresses import parse_address
from hdx_adapter.remote.saved import ErrorReply, read_package
from iaticloud.console.subcommands import CommandGroup, Options, Subcommands
from iaticloud.console.terminal import printable, progress_bar, table
from iaticloud.errors import Refused


class Command(CommandGroup):
    """The services are imported by the actions that use them, so that `map` loads no HTTP library."""

    help = "Map, register, harvest and refresh packages of the Humanitarian Data Exchange."

    def add_subcommands(self, subcommands: Subcommands) -> None:
        mapper = subcommands.add("map", Command._map, "print the metadata and tags for a saved package_show reply")
        mapper.add_argument("file", type=Path)
        register = subcommands.add("register", Command._register, "register packages", needs_solr=True)
        register.add_argument("packages", nargs="+", metavar="PACKAGE", help="a name, id, HDX address or saved reply")
        harvest = subcommands.add(
            "harvest",
            Command._harvest,
            "register every package that matches; with no terms, all of HDX",
            needs_solr=True,
        )
        harvest.add_argument("search", nargs="*", help="words or a query, as in HDX's own search")
        harvest.add_argument("--country", action="append", default=[], help="an ISO2 or ISO3 code, or a name")
        harvest.add_argument("--organisation", "--organization", action="append", default=[], help="as ocha-yemen")
        tag = subcommands.add(
            "tag", Command._tag, "add tags of your own, which a refresh leaves alone", needs_solr=True
        )
        tag.add_argument("dataset", help="a dataset's id, or a package for all of its datasets")
        tag.add_argument("tags", nargs="+", metavar="TAG")
        tag.add_argument("--remove", action="store_true", help="take these tags away again")
        announce = subcommands.add(
            "announce", Command._announce, "ask the gateway at CT_URL to send registrations here"
        )
        announce.add_argument("url", metavar="URL", help="this site's address, as the gateway reaches it")
        subcommands.add("refresh", Command._refresh, "fetch every registered package again", needs_solr=True)
        subcommands.add("rebuild", Command._rebuild, "fill the hdx core anew from the database", needs_solr=True)
        listing = subcommands.add("list", Command._list, "show the datasets, with their status and reason")
        listing.add_argument("--status", choices=[each for each in Dataset.Status.values if each != "removed"])

        choice = register.add_mutually_exclusive_group()
        for takes_one in (mapper, choice):
            takes_one.add_argument("--resource", default="", help="the id or name of the resource to use")
        for takes_all in (choice, harvest):
            takes_all.add_argument("--each-resource", action="store_true", help="a dataset for each JSON and CSV one")
        for action in (mapper, register):
            action.add_argument("--name", default="", help="the name for a package that has no title")
            action.add_argument("--application", action="append", default=[], help="the application's tag")

    def _map(self, options: Options) -> None:
        try:
            mapped = storing.map_resource(read_package(options["file"]), _wish(options))
        except ErrorReply as error:
            mapped = {"status": Dataset.Status.FAILED, "reason": str(error)}
        if mapped["reason"]:
            self.print_json({"status": mapped["status"], "reason": mapped["reason"]})
        else:
            self.print_json({"status": mapped["status"], **mapped["metadata"], "tags": mapped["tags"]})

    def _register(self, options: Options) -> None:
        from hdx_adapter.jobs import registering
        from hdx_adapter.remote.client import Hdx

        hdx, wish = Hdx(), _wish(options)
        datasets: list[Dataset] = []
        for text in dict.fromkeys(options["packages"]):
            try:
                if _is_file(text):
                    datasets += registering.register_package(read_package(Path(text)), wish)
                else:
                    datasets += registering.register(hdx, text, wish)
            except (Refused, OSError) as refusal:
                datasets.append(Dataset(package_name=label(text), status=Dataset.Status.FAILED, reason=str(refusal)))
        problems = registering.publish(datasets)
        self._print_datasets(datasets, options, in_full=True)
        failures = [dataset for dataset in datasets if dataset.fault or dataset.status != Dataset.Status.PUBLISHED]
        if failures:
            problems.insert(0, f"{len(failures)} of {len(datasets)} did not succeed.")
        if any(dataset.choices for dataset in datasets):
            problems.append("Choose with --resource, or take every JSON and CSV one with --each-resource.")
        if any(dataset.fault for dataset in datasets):
            problems.append("The next periodic run, or `hdx refresh`, asks HDX again for what it did not answer.")
        if problems:
            raise CommandError(" ".join(problems))

    def _harvest(self, options: Options) -> None:
        from hdx_adapter.jobs import bulk

        filters = searches.filters(options["country"], options["organisation"])
        planned = bulk.plan_harvest(" ".join(options["search"]), filters, options["each_resource"])
        with progress_bar() as show:
            counts = bulk.harvest(planned, show)
        self._print_counts(counts, options)

    def _tag(self, options: Options) -> None:
        from hdx_adapter.jobs import registering

        datasets = _datasets_named(options["dataset"])
        tags = typed_tags(",".join(options["tags"]))
        for dataset in datasets:
            if options["remove"]:
                storing.retag(dataset, drop=tags)
            else:
                storing.retag(dataset, add=tags)
        problems = registering.publish(datasets)
        if options["json"]:
            self.print_json([{"id": dataset.pk, "tags": dataset.all_tags} for dataset in datasets])
        else:
            for dataset in datasets:
                self.stdout.write(printable(f"{dataset}: {', '.join(dataset.all_tags)}"))
        if problems:
            raise CommandError(" ".join(problems))

    def _announce(self, options: Options) -> None:
        from hdx_adapter.remote import gateway

        token = gateway.announce(options["url"])
        if options["json"]:
            self.print_json({"token": token})
            return
        self.stdout.write("The gateway has taken the announcement.")
        if token:
            self.stdout.write(printable(f"Set CT_TOKEN to the token that it gave: {token}"))

    def _refresh(self, options: Options) -> None:
        from hdx_adapter.jobs import bulk

        with progress_bar() as show:
            counts = bulk.refresh(show)
        self._print_counts(counts, options)

    def _rebuild(self, options: Options) -> None:
        from hdx_adapter.jobs import bulk

        self._print_counts(bulk.rebuild(), options)

    def _list(self, options: Options) -> None:
        datasets = storing.live().defer("metadata", "tags", "facts", "choices").order_by("package_name", "pk")
        if options["status"]:
            datasets = datasets.filter(status=options["status"])
        self._print_datasets(list(datasets), options)

    def _print_counts(self, counts: dict[str, int], options: Options) -> None:
        if options["json"]:
            self.print_json(counts)
        else:
            self.stdout.write(", ".join(f"{name}: {count:,}" for name, count in counts.items() if count) or "No work.")

    def _print_datasets(self, datasets: list[Dataset], options: Options, in_full: bool = False) -> None:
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
        if options["json"]:
            self.print_json(rows)
        else:
            cells = ((each.package_name, each.status, each.short_reason or each.resource_name) for each in datasets)
            self.stdout.write(table(["package", "status", "resource or reason"], cells, widest=100))
            for dataset in datasets:
                if dataset.fault or (in_full and dataset.reason != dataset.short_reason):
                    self.stdout.write(printable(f"{dataset.package_name}: {dataset.fault or dataset.reason}"))


def _wish(options: Options) -> Wish:
    return Wish(
        resource=label(options["resource"]),
        each_resource=options.get("each_resource", False),
        name=label(options["name"]),
        applications=tuple(map(label, options["application"])),
    )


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
