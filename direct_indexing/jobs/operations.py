"""What an operator can do to single datasets and whole cores."""

from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage

from direct_indexing.cores import CORES
from direct_indexing.jobs.job import Job
from direct_indexing.jobs.syncing import current_source, operator_location, override_source
from direct_indexing.ledger import clearing, codelists, index_state, loading, registration
from direct_indexing.ledger.loading import Result
from direct_indexing.ledger.registration import Pairs
from direct_indexing.models import Dataset
from direct_indexing.organisations import directory
from direct_indexing.sources import feeds, metadata
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr import collections

Summary = dict[str, Any]


def _finish_or_fail(job: Job) -> Summary:
    """For jobs on datasets that the operator named: one that did not load is a failure of the task."""
    summary = job.finish()
    if job.refused:
        raise Refused("; ".join(f"{each['dataset']}: {each['reason']}" for each in job.refused[:5]))
    return summary


def _try_replacements(job: Job, pairs: Pairs) -> list[Dataset]:
    """Load other files in place of the datasets' own, and return those that took them. The rest stay as they were."""
    before = {dataset.pk: (dataset.status, dataset.listed_hash, dataset.error) for dataset, _ in pairs}
    job.load(pairs)
    replaced = []
    for dataset, _ in pairs:
        if job.result_of(dataset) in (Result.LOADED, Result.UNCHANGED):
            replaced.append(dataset)
        else:
            dataset.refresh_from_db()
            loading.record_status(dataset, *before[dataset.pk])
    return replaced


def reindex(job: Job, datasets: list[int]) -> Summary:
    """Fetch the newest copy of each dataset, and read and write it whole."""
    present = Dataset.objects.exclude(status=Dataset.Status.REMOVED).select_related("publisher")
    chosen = [dataset for chunk in chunks(datasets) for dataset in present.filter(pk__in=chunk)]
    job.load([(dataset, current_source(dataset)) for dataset in chosen], force=True)
    return _finish_or_fail(job)


def retry_unindexed(job: Job) -> Summary:
    """Load the datasets that are waiting, failed or cleared.

    Refused files are left: they fail in the same way until their publisher changes them.
    """
    statuses = (Dataset.Status.WAITING, Dataset.Status.FAILED, Dataset.Status.CLEARED)
    unindexed = Dataset.objects.filter(status__in=statuses).select_related("publisher")
    job.load([(dataset, current_source(dataset)) for dataset in unindexed])
    return job.finish()


def process_described(job: Job, dataset: dict[str, Any], update: bool) -> Summary:
    """Index one dataset, as the Bulk Data Service or CKAN describes it. Without `update` it is written whole."""
    try:
        source = metadata.bulk_dataset(dataset) if "short_name" in dataset else metadata.ckan_dataset(dataset)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Refused(f"The dataset must be an entry of the feed's list; this one lacks {error}.") from None
    url = source.download_url or source.source_url
    if url:
        source.location = feeds.listed_location(url, source.sha1)
    source.unavailable = source.unavailable or "The entry has no URL."
    [(known, source)] = registration.register(Catalogue([source]), Dataset.Origin.FEED)
    if known.override_url or not settings.FRESH:
        source = current_source(known)
    job.load([(known, source)], force=not update)
    return _finish_or_fail(job)


def replace_urls(job: Job, find_url: str, replace_url: str) -> Summary:
    """Load each dataset whose URL contains `find_url` from the changed URL, and keep that as its override."""
    if not find_url or not replace_url:
        raise Refused("Give both find_url and replace_url.")
    candidates = Dataset.objects.filter(source_url__contains=find_url).select_related("publisher")
    # SQLite's `contains` ignores case.
    matching = [dataset for dataset in candidates if find_url in dataset.source_url]
    if not matching:
        raise Refused(f"No dataset's URL contains {find_url}.")
    for dataset in matching:
        dataset.override_url = dataset.source_url.replace(find_url, replace_url)
    replaced = _try_replacements(job, [(dataset, override_source(dataset)) for dataset in matching])
    Dataset.objects.bulk_update(replaced, ["override_url"], batch_size=200)
    return _finish_or_fail(job)


def _index_custom(job: Job, location: Location, title: str, name: str, org: str) -> Summary:
    if not name.strip() or not org.strip():
        raise Refused("A custom dataset needs a name and an org.")
    name, org = name.strip(), org.strip()
    uid = registration.invented_uid("custom:", org, name)
    url = location.get("url", "")
    source = SourceDataset(org, name, location, uid=uid, source_url=url, metadata={"title": title or name})
    held = Dataset.objects.filter(uid=uid).exclude(loaded=None).first()
    if held is None:
        [(new, _)] = registration.register(Catalogue([source]), Dataset.Origin.CUSTOM)
        if not _try_replacements(job, [(new, source)]):
            Dataset.objects.filter(pk=new.pk).delete()
    elif _try_replacements(job, [(held, source)]):
        # Only now, so that the public URL and title always describe the file that is indexed.
        registration.register(Catalogue([source]), Dataset.Origin.CUSTOM)
        Dataset.objects.filter(pk=held.pk).update(override_url="")
    return _finish_or_fail(job)


def index_custom(job: Job, url: str, title: str, name: str, org: str) -> Summary:
    """Index the file at a URL as a custom dataset."""
    if not url.lower().startswith(("http://", "https://")):
        raise Refused("The url must start with http:// or https://.")
    return _index_custom(job, operator_location(url), title, name, org)


def index_uploaded(job: Job, stored: str, title: str, name: str, org: str) -> Summary:
    """Index an uploaded file as a custom dataset, and then delete the upload."""
    if not default_storage.exists(stored):
        raise Refused("The upload has been indexed or deleted already.")
    try:
        return _index_custom(job, Location(stored=stored), title, name, org)
    finally:
        # The ledger has its own copy by now, or has refused the file. After an outage the task needs it again.
        if job.tracker.summary and not Dataset.objects.filter(stored_file=stored).exists():
            default_storage.delete(stored)


def remove_custom(job: Job, name: str, org: str, dataset_id: str) -> Summary:
    """Remove the custom or local dataset that has this name and publisher, or this id."""
    given = {key: value for key, value in (("name", name), ("publisher__name", org), ("uid", dataset_id)) if value}
    found = Dataset.objects.filter(**given).exclude(origin=Dataset.Origin.FEED)
    if not (dataset_id or (name and org)) or not found.exists():
        raise Refused(f"There is no custom dataset with name {name!r}, org {org!r} and id {dataset_id!r}.")
    return remove(job, list(found.values_list("pk", flat=True)))


def remove(job: Job, datasets: list[int]) -> Summary:
    """Take datasets out of every core and out of the ledger."""
    job.remove(datasets)
    return job.finish()


def refresh_codelists(job: Job) -> Summary:
    """Fetch the codelists, and write again the activities that use a code which has changed."""
    lists, failures = codelists.fetch_latest()
    changed = codelists.store(lists)
    counts = {"codelists": {"read": len(lists), "changed": len(changed), "failed": len(failures)}}
    if changed:
        job.finish()
    job.tracker.summary = counts | job.tracker.summary
    return job.tracker.summary


def catch_up(job: Job) -> Summary:
    """Write whatever is pending."""
    return job.finish()


def clear_core(job: Job, core: str) -> Summary:
    """Empty one core. The next job notices what is missing, and writes it again."""
    names = [each.name for each in CORES]
    if core not in names:
        raise Refused(f"{core!r} is not one of the IATI cores: {', '.join(names)}.")
    job.tracker.summary = {"removed": {core: _empty(job, core)}}
    return job.tracker.summary


def clear_all(job: Job) -> Summary:
    """Empty every core. The stored files are kept, and the next update reads them all, custom and local ones too."""
    job.tracker.summary = {"removed": {core.name: _empty(job, core.name) for core in CORES}}
    clearing.forget_entries()
    directory.publish_claims()
    return job.tracker.summary


def _empty(job: Job, core: str) -> int:
    solr = get_solr()
    collections.ensure(solr, CORES)
    held = solr.count(core)
    with index_state.emptying(job.tracker.run, core):
        solr.delete_matching(core, "*:*")
        solr.commit(core)
    return held
