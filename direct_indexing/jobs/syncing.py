"""Follows the configured source: loads what changed, and withdraws what has left it."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef

from direct_indexing.jobs.job import Job, stored_source
from direct_indexing.ledger import codelists, local_files, registration
from direct_indexing.ledger.loading import Result
from direct_indexing.ledger.registration import Pairs
from direct_indexing.models import Dataset, Publisher
from direct_indexing.sources import feeds
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset
from iaticloud.errors import DownloadFailed, Refused, SourceDown
from iaticloud.http.downloads import origin
from iaticloud.runs.tracking import making_way
from iaticloud.storage.database import chunks
from legacy_currency_convert.jobs.updating import has_imf_rates, update_rates

logger = logging.getLogger(__name__)

# With more changed files than this, one download of the whole dump is kinder to the service than one for each.
MOST_SINGLE_DOWNLOADS = 4000
# How many datasets a note in the run's summary names.
MOST_NAMED = 20


def sync(job: Job, update: bool = True, drop: bool = True) -> dict[str, Any]:
    """Bring the index into line with the configured source, and return the run's summary.

    Without `update`, the cores are rebuilt beside the live ones. Without `drop`, withdrawn datasets stay.
    """
    # First, so that a dataset whose download then fails has its last good documents back.
    job.reread(Dataset.objects.filter(status=Dataset.Status.CLEARED))
    if settings.FRESH or not feeds.is_remote():
        _follow_source(job, drop)
    elif not Dataset.objects.exists():
        raise Refused("FRESH is off, so nothing is downloaded, and no file has been stored yet.")
    return job.finish(rebuild=not update)


def sync_publishers(job: Job) -> dict[str, Any]:
    """Fetch the source's list of publishers, and index it."""
    if settings.FRESH or not feeds.is_remote():
        described = feeds.publishers()
        _require_most("publishers", len(described), Publisher.objects.filter(listed=True).count())
        registration.register_publishers(described)
        _mark_listed(set(described))
    return job.finish()


def _follow_source(job: Job, drop: bool) -> None:
    of_feed = Dataset.objects.filter(origin=Dataset.Origin.FEED).exclude(status=Dataset.Status.REMOVED)
    is_first = not of_feed.exclude(loaded=None).exists()
    job.tracker.phase("Fetching the list of datasets")
    with ExitStack() as opened:
        # The list can take minutes, and with the legacy source so can the dump that comes with it.
        with making_way(job.tracker):
            catalogue = opened.enter_context(feeds.listing())
        # A run that was cancelled during the download stops here, before anything changes.
        job.tracker.phase("Comparing the list with what is held")
        _require_most("datasets", len(catalogue.datasets), of_feed.count())
        if is_first and feeds.is_remote():
            _load_references(job)
        pairs = registration.register(catalogue, Dataset.Origin.FEED)
        if catalogue.publishers:
            _mark_listed(set(catalogue.publishers))
        job.not_datasets += catalogue.refused
        changed = _changed(job, pairs)
        if settings.IATI_SOURCE == "bulk" and (is_first or len(changed) > MOST_SINGLE_DOWNLOADS):
            changed = _load_from_dump(job, changed)
        job.load(changed)
    if is_first and not of_feed.exclude(loaded=None).exists():
        job.finish()
        failure = f"None of the source's {len(pairs)} datasets could be loaded."
        raise Refused(" ".join([failure, *(each["reason"] for each in job.refused[:1])]))
    _remove_overtaken_pushes(job)
    job.notes += [f"Could not read {place}: {reason}" for place, reason in catalogue.refused[:MOST_NAMED]]
    if drop:
        listed = {dataset.pk for dataset, _ in pairs}
        held = of_feed.select_related("publisher").defer("metadata", "publisher__metadata")
        _withdraw(job, catalogue, [dataset for dataset in held if dataset.pk not in listed])


def _remove_overtaken_pushes(job: Job) -> None:
    """Remove each pushed file of which the feed now has a later copy under another name. A namesake needs nothing."""
    same_file = Dataset.objects.filter(publisher=OuterRef("publisher"), source_url=OuterRef("source_url"))
    later = same_file.filter(origin=Dataset.Origin.FEED, status=Dataset.Status.INDEXED, loaded__gt=OuterRef("loaded"))
    overtaken = list(Dataset.objects.filter(Exists(later), origin=Dataset.Origin.PUSHED).select_related("publisher"))
    if overtaken:
        job.notes.append(f"Removed, because the source now has these pushed files: {_named(overtaken)}.")
        job.remove([dataset.pk for dataset in overtaken])


def _withdraw(job: Job, catalogue: Catalogue, unlisted: list[Dataset]) -> None:
    """An entry or folder that could not be read may be a dataset that only seems withdrawn, and that one stays."""
    kept = [each for each in unlisted if catalogue.has_nameless_entry or local_files.may_be_unread(each, catalogue)]
    kept_pks = {dataset.pk for dataset in kept}
    withdrawn = [dataset for dataset in unlisted if dataset.pk not in kept_pks]
    if withdrawn:
        job.notes.append(f"Withdrawn, because the source no longer lists them: {_named(withdrawn)}.")
    if kept:
        job.notes.append(f"Not withdrawn, because they may be in what could not be read of the list: {_named(kept)}.")
    job.remove([dataset.pk for dataset in withdrawn])


def _named(datasets: list[Dataset]) -> str:
    names = ", ".join(map(str, datasets[:MOST_NAMED]))
    if len(datasets) > MOST_NAMED:
        return f"{names} and {len(datasets) - MOST_NAMED:,} more"
    return names


def _require_most(what: str, listed: int, held: int) -> None:
    """A list that has shrunk this much is far more likely a fault of the source than a mass withdrawal."""
    if listed == 0 or (2 * listed <= held and held > 2):
        raise Refused(
            f"The source lists {listed} {what}, and {held} are held from it, so nothing was changed. "
            "If they have really gone, remove the datasets in the admin first."
        )


def _mark_listed(names: set[str]) -> None:
    before = set(Publisher.objects.filter(listed=True).values_list("name", flat=True))
    for listed, differing in ((True, names - before), (False, before - names)):
        for chunk in chunks(differing):
            Publisher.objects.filter(name__in=chunk).update(listed=listed)


def _load_references(job: Job) -> None:
    """Rates and code names first, or everything would be written twice. Their daily tasks make up for a failure."""
    if not has_imf_rates():
        job.tracker.phase("Fetching exchange rates")
        try:
            update_rates(notify=False)
        except Refused as failure:
            logger.warning("Indexing with the European Central Bank's rates: %s", failure)
    if not codelists.has_names():
        job.tracker.phase("Fetching codelists")
        try:
            codelists.store(codelists.fetch_latest()[0])
        except Refused as failure:
            logger.warning("Indexing with the built-in codelists: %s", failure)


def _changed(job: Job, pairs: Pairs) -> Pairs:
    """Returns the pairs whose files must be fetched, and counts the others."""
    changed = []
    for dataset, source in pairs:
        if dataset.override_url:
            if settings.FRESH:
                changed.append((dataset, override_source(dataset)))
        elif source.location is None or not source.listed_hash or source.listed_hash != dataset.listed_hash:
            changed.append((dataset, source))
        elif dataset.status == Dataset.Status.REFUSED:
            job.count(dataset, Result.REFUSED, dataset.error)
        elif job.result_of(dataset) is None:
            job.count(dataset, Result.UNCHANGED)
    return changed


def _load_from_dump(job: Job, pairs: Pairs) -> Pairs:
    """What is left to fetch singly: the dump is built at another moment than the list, and may be down."""
    job.tracker.phase("Downloading the dump")
    in_dump = []
    try:
        with feeds.dump(f"{settings.IATI_FEED_URL}/iati-data.zip") as members:
            for dataset, source in pairs:
                member = members.get((source.publisher, source.name))
                if member and member.location and source.sha1 and not dataset.override_url:
                    location = member.location | Location(sha1=source.sha1)
                    in_dump.append((dataset, replace(source, location=location, size=member.size)))
            job.load(in_dump)
    except DownloadFailed as failure:
        if isinstance(failure, SourceDown) and len(pairs) > MOST_SINGLE_DOWNLOADS:
            # The task tries again later, which a service in trouble bears better than thousands of requests.
            raise
        logger.warning("Fetching the files singly: %s", failure)
    done = {dataset.pk for dataset, _ in in_dump if job.result_of(dataset) != Result.FAILED}
    return [(dataset, source) for dataset, source in pairs if dataset.pk not in done]


def override_source(dataset: Dataset) -> SourceDataset:
    """Returns the dataset with its override URL as the source.

    It has no `listed_hash`, so the feed's copy is fetched again as soon as the override is cleared.
    """
    location = feeds.listed_location(dataset.override_url)
    # A host that the operator put there is trusted; one that is left over from the feed's URL is not.
    if origin(dataset.override_url) != origin(dataset.source_url):
        location["trusted"] = [dataset.override_url]
    return SourceDataset(dataset.publisher.name, dataset.name, location)


def current_source(dataset: Dataset) -> SourceDataset:
    """Returns where the newest copy of a dataset can be had without the feed's list."""
    if settings.FRESH:
        if dataset.override_url:
            return override_source(dataset)
        if dataset.origin == Dataset.Origin.CUSTOM and dataset.source_url:
            return SourceDataset(dataset.publisher.name, dataset.name, operator_location(dataset.source_url))
        url = dataset.download_url
        if not url and not dataset.stored_file:
            url = dataset.source_url
        if dataset.origin == Dataset.Origin.FEED and url and feeds.is_remote():
            return SourceDataset(dataset.publisher.name, dataset.name, feeds.listed_location(url))
    if dataset.stored_file:
        return stored_source(dataset)
    return SourceDataset(dataset.publisher.name, dataset.name, unavailable=dataset.error or "No copy has been stored.")


def operator_location(url: str) -> Location:
    """Returns the location of a URL that the operator gave, which may therefore be a private address."""
    return Location(url=url, trusted=[url])
