"""Every change to the datasets in the database. A row that would come out the same is not written."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from hdx_adapter.jobs import removals
from hdx_adapter.mapping import descriptions
from hdx_adapter.mapping.descriptions import NoResource, Wish
from hdx_adapter.mapping.packages import Package
from hdx_adapter.models import Dataset, Gate
from iaticloud.storage.database import chunks

Status = Dataset.Status
Change = Literal["new", "changed", "unchanged"]
GATE = "datasets"
# For so long a fault is retried by every catch-up, and after that by the refresh alone.
EAGER_RETRIES = timedelta(days=1)
_DELIVERY = ("indexed_revision", "sent_revision", "sent", "gateway_error")
_WRITTEN = [field.name for field in Dataset._meta.fields if field.name not in ("id", *_DELIVERY)]
_FAULT = ("fault", "retry_until")
_CONTENT = [name for name in _WRITTEN if name not in _FAULT]
_NO_METADATA: dict[str, Any] = {"metadata": {}, "tags": [], "facts": {}}


class Stored(NamedTuple):
    dataset: Dataset
    change: Change


def live() -> QuerySet[Dataset]:
    """Return the datasets that have not been removed."""
    return Dataset.objects.exclude(status=Status.REMOVED)


def of_packages(keys: Sequence[str]) -> QuerySet[Dataset]:
    """Return the live datasets of these packages, each given by its id or, until HDX has told us that, its name."""
    return live().filter(Q(package_id__in=keys) | Q(package_id="", package_name__in=keys))


def map_resource(package: Package, wish: Wish) -> dict[str, Any]:
    """Return the columns of the dataset that a wish makes of a package: published, or failed with a reason."""
    columns = {"title": package.title or wish.name, "organisation": package.organisation}
    try:
        resource = descriptions.choose_resource(package, wish.resource)
    except NoResource as failure:
        choices = [[each.id, each.name, each.format] for each in package.resources if each.usable]
        if not wish.resource:
            columns["resource_name"] = ""
        return columns | _NO_METADATA | {"status": Status.FAILED, "reason": str(failure), "choices": choices}
    return columns | {
        "status": Status.PUBLISHED,
        "reason": "",
        "choices": [],
        "resource_name": resource.name,
        "metadata": descriptions.metadata(package, resource, wish, settings.HDX_URL),
        "tags": descriptions.tags(package, wish.applications or [settings.HDX_APPLICATION]),
        "facts": descriptions.facts(package, resource),
    }


def store(
    packages: Iterable[Package], wish: Wish | None = None, asked: str = "", harvested: bool = False
) -> list[Stored]:
    """Bring the packages' datasets up to date and, given a wish, create those that it calls for.

    `asked` is the name under which a single package was fetched. A `harvested` wish passes over what keepers removed,
    where any other brings it back.
    """
    stored = []
    for chunk in chunks(packages, 200):
        with Gate.held(GATE):
            batch = _Batch(chunk, asked)
            for package in chunk:
                batch.take(package, wish, harvested)
            stored += batch.save()
    return stored


class _Batch:
    """The datasets of some packages, read in one query, changed in memory and written in one more."""

    def __init__(self, packages: list[Package], asked: str) -> None:
        ids = {package.id: package for package in packages}
        names = {package.name: package for package in packages} | ids
        if asked:
            names[asked] = packages[0]
        # A package can also come back under its old name with a new id.
        unbound = Q(package_name__in=names) & (Q(package_id="") | Q(status=Status.WITHDRAWN))
        self.rows: dict[str, dict[str, Dataset]] = defaultdict(dict)
        self.removals = removals.Removals(packages)
        self.before: dict[str, tuple[list[Any], bool]] = {}
        for row in Dataset.objects.filter(Q(package_id__in=ids) | unbound):
            self.rows[(ids.get(row.package_id) or names[row.package_name]).id][row.pk] = row
            self.before[row.pk] = (_content(row), bool(row.fault or row.retry_until))

    def take(self, package: Package, wish: Wish | None, harvested: bool) -> None:
        """Carry out the wishes for a package, old and new, and describe its datasets afresh."""
        earlier = self._live(package)
        if wish and not harvested:
            self._lift_removals(package, wish)
        standing = [self._review(package, row) for row in earlier]
        for each in dict.fromkeys(filter(None, [*reversed(standing), wish])):
            self._grant(package, each)
        for row in self._live(package):
            own = {"package_id": package.id, "package_name": package.name, "fault": "", "retry_until": None}
            for name, value in (map_resource(package, row.wish) | own).items():
                setattr(row, name, value)
        _hand_on_tags(earlier, self._live(package))

    def _review(self, package: Package, row: Dataset) -> Wish | None:
        """Retire or redirect a dataset that the package has outgrown. Return its wish, if that needs granting again."""
        has_lost_resource = row.wanted_resource not in ("", *(resource.id for resource in package.resources))
        if row.package_id != package.id and not row.from_gateway:
            if row.status == Status.PENDING:
                self._lift_removals(package, row.wish)
            row.status = Status.REMOVED
            return row.wish
        if row.each_resource:
            if has_lost_resource:
                row.status = Status.REMOVED
            return replace(row.wish, resource="")
        if has_lost_resource:
            self._follow_replacement(package, row)
        return None

    def _lift_removals(self, package: Package, wish: Wish) -> None:
        for resource in _wanted_resources(package, wish):
            self.removals.lift(package, resource)

    def _live(self, package: Package) -> list[Dataset]:
        return [row for row in self.rows[package.id].values() if row.status != Status.REMOVED]

    def _follow_replacement(self, package: Package, row: Dataset) -> None:
        """Publishers' scripts often upload a new file of the same name, which gets a new id."""
        with suppress(NoResource):
            successor = descriptions.choose_resource(package, row.resource_name or row.wanted_resource)
            if row.from_gateway or all(other.wanted_resource != successor.id for other in self._live(package)):
                row.wanted_resource = successor.id

    def _grant(self, package: Package, wish: Wish) -> None:
        """Make sure that the package has the datasets that the wish calls for, unless a keeper removed them."""
        own = {row.wanted_resource: row for row in self._live(package) if not row.from_gateway}
        wanted = [
            resource
            for resource in _wanted_resources(package, wish)
            if resource in own or not self.removals.barring(package, resource)
        ]
        if not wanted or (wanted == [""] and "" not in own and self._live(package)):
            return
        # A choice takes the place of the rule's dataset, unless that serves another resource.
        if "" in own and wanted != [""] and _choice(package, "") in ("", *wanted):
            own[""].status = Status.REMOVED
        for resource in wanted:
            identifier = f"{package.id}_{resource[:100]}" if resource else package.id
            row = own.get(resource) or self.rows[package.id].setdefault(identifier, Dataset(id=identifier))
            _assign(row, resource, wish)

    def save(self) -> list[Stored]:
        """Write the datasets that changed, and return all the live ones."""
        stored, written, now = [], [], timezone.now()
        for row in (row for rows in self.rows.values() for row in rows.values()):
            content, had_fault = self.before.get(row.pk, (None, False))
            change: Change = "unchanged"
            if content != _content(row):
                change = "changed" if content else "new"
                row.revision += 1
                row.changed = now
            if change != "unchanged" or had_fault:
                written.append(row)
            if row.status != Status.REMOVED:
                stored.append(Stored(row, change))
        Dataset.objects.bulk_create(written, update_conflicts=True, unique_fields=["id"], update_fields=_WRITTEN)
        return stored


def _assign(row: Dataset, resource: str, wish: Wish) -> None:
    row.each_resource = wish.each_resource or (row.each_resource and row.status != Status.REMOVED)
    row.status, row.wanted_resource = Status.PENDING, resource
    row.requested_name = wish.name or row.requested_name
    row.applications = list(wish.applications) or row.applications


def _hand_on_tags(earlier: list[Dataset], current: list[Dataset]) -> None:
    """A dataset that takes another's place, after a choice or a new upload, gets the keepers' tags of that one."""
    for old in earlier:
        if old.status != Status.REMOVED or not old.own_tags:
            continue
        for new in current:
            has_same_data = not old.wanted_resource or not new.wanted_resource or old.resource_name == new.resource_name
            if has_same_data and new not in earlier:
                new.own_tags = descriptions.distinct_tags([*new.own_tags, *old.own_tags])


def _content(row: Dataset) -> list[Any]:
    return [getattr(row, name) for name in _CONTENT]


def _choice(package: Package, wanted: str) -> str:
    try:
        return descriptions.choose_resource(package, wanted).id
    except NoResource:
        return wanted


def _wanted_resources(package: Package, wish: Wish) -> list[str]:
    """Return the ids of the resources that the wish calls for. An empty one leaves the choice to the rule."""
    if wish.resource:
        return [_choice(package, wish.resource)]
    if wish.each_resource:
        return [resource.id for resource in descriptions.data_resources(package)] or [""]
    return [""]


def _change(rows: QuerySet[Dataset], **columns: Any) -> int:
    return rows.update(revision=F("revision") + 1, changed=timezone.now(), **columns)


def expect(package: str, wish: Wish, gateway_id: str = "") -> Dataset:
    """Record a registration that HDX has yet to answer, so that it is not lost."""
    identifier = gateway_id or "pending-" + hashlib.sha1(repr((package, wish)).encode()).hexdigest()[:16]
    with Gate.held(GATE):
        row = Dataset.objects.get_or_create(id=identifier)[0]
        if row.status == Status.REMOVED or package not in (row.package_id, row.package_name):
            _change(
                Dataset.objects.filter(pk=identifier),
                **_NO_METADATA,
                **dict.fromkeys(("package_id", "reason", "title", "organisation", "resource_name"), ""),
                package_name=package,
                wanted_resource=wish.resource,
                status=Status.PENDING,
            )
        Dataset.objects.filter(pk=identifier).update(
            from_gateway=bool(gateway_id),
            wanted_resource=wish.resource or F("wanted_resource"),
            each_resource=wish.each_resource,
            requested_name=wish.name,
            user_id=wish.user_id,
            applications=list(wish.applications),
            retry_until=timezone.now() + EAGER_RETRIES,
            # The gateway waits for a status each time that it registers a dataset.
            sent={part: digest for part, digest in row.sent.items() if part != "status"},
            sent_revision=0,
        )
    row.refresh_from_db()
    return row


def withdraw(key: str, reason: str) -> int:
    """Withdraw the datasets of a package that is gone or private, and count them. One never seen fails instead."""
    with Gate.held(GATE):
        rows = of_packages([key])
        rows.update(fault="", retry_until=None)
        _change(rows.filter(package_id="", status=Status.PENDING), status=Status.FAILED, reason=reason)
        known = rows.exclude(package_id="").exclude(status=Status.WITHDRAWN)
        return _change(known, status=Status.WITHDRAWN, reason=reason)


def postpone(keys: Iterable[str], fault: str) -> None:
    """Note a temporary fault. The status and the metadata stay."""
    for chunk in chunks(keys, 400):
        with Gate.held(GATE):
            of_packages(chunk).filter(fault="").update(retry_until=timezone.now() + EAGER_RETRIES)
            of_packages(chunk).update(fault=fault)


def ask_again(datasets: QuerySet[Dataset]) -> int:
    """Leave the datasets to the next catch-up, and return their number."""
    with Gate.held(GATE):
        return datasets.update(retry_until=timezone.now() + EAGER_RETRIES)


def retag(dataset: Dataset, add: Iterable[str] = (), drop: Iterable[str] = ()) -> None:
    """Change the keepers' own tags of a dataset. Letter case plays no part in dropping one."""
    dropped = {tag.casefold() for tag in drop}
    with Gate.held(GATE):
        dataset.refresh_from_db()
        kept = [tag for tag in dataset.own_tags if tag.casefold() not in dropped]
        tags = descriptions.distinct_tags([*kept, *add])
        if tags != dataset.own_tags:
            _change(Dataset.objects.filter(pk=dataset.pk), own_tags=tags)
    dataset.refresh_from_db()


def remove(datasets: QuerySet[Dataset], for_good: bool = True) -> int:
    """Take the datasets out and return their number. If `for_good`, no harvest brings them back."""
    with Gate.held(GATE):
        if for_good:
            removals.remember(datasets)
        # Otherwise the next refresh would add the removed resource again.
        packages = datasets.filter(each_resource=True).values_list("package_id", flat=True).distinct()
        for chunk in chunks(list(packages.order_by())):
            Dataset.objects.filter(package_id__in=chunk).exclude(package_id="").update(each_resource=False)
        return _change(datasets, status=Status.REMOVED, reason="The dataset was removed.")


def forget_removed() -> None:
    """Delete the removed datasets that the core and the gateway have let go of."""
    gone = Dataset.objects.filter(status=Status.REMOVED, indexed_revision=F("revision"))
    if settings.CT_URL:
        gone = gone.filter(sent_revision=F("revision"))
    with Gate.held(GATE):
        gone.delete()
