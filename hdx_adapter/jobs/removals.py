"""Remembers the datasets that a keeper removed, so that harvests and refreshes do not bring them back."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from hdx_adapter.mapping.packages import Package
from hdx_adapter.models import Dataset, Removal

_RECORDED = ("package_id", "package_name", "title", "wanted_resource", "resource_name")


def remember(datasets: QuerySet[Dataset]) -> None:
    """Record a removal for each dataset."""
    Removal.objects.bulk_create((Removal(**row) for row in datasets.values(*_RECORDED)), batch_size=100)


class Removals:
    """The removals of some packages, which are found by id or by name, since a package may be made anew."""

    def __init__(self, packages: Collection[Package]) -> None:
        ids, names = [package.id for package in packages], [package.name for package in packages]
        self._rows = list(Removal.objects.filter(Q(package_id__in=ids) | Q(package_name__in=names)))

    def barring(self, package: Package, resource_id: str) -> list[Removal]:
        """Return the removals that keep this resource out. With no id, any removal of the package does."""
        ours = [row for row in self._rows if row.package_id == package.id or row.package_name == package.name]
        if not ours or not resource_id:
            return ours
        name = next((resource.name for resource in package.resources if resource.id == resource_id), "")
        # A new upload of a file has a new id and the old name.
        current_ids = {resource.id for resource in package.resources}
        return [
            row
            for row in ours
            if row.wanted_resource in ("", resource_id)
            or (row.wanted_resource not in current_ids and row.resource_name == name)
        ]

    def lift(self, package: Package, resource_id: str) -> None:
        """Forget what keeps this resource out, because somebody has asked for it by name."""
        for row in self.barring(package, resource_id):
            self._rows.remove(row)
            row.delete()
