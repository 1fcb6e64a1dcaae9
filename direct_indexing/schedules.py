"""The IATI tasks that the admin lists as periodic tasks."""

from iaticloud.schedules import Schedule

_TASKS = "direct_indexing.tasks"

SCHEDULES = [
    Schedule(
        "Start IATI.cloud indexing",
        f"{_TASKS}.start",
        "Follows the IATI feed once. With update true, only what changed is fetched and written. With update false, "
        "the cores are rebuilt beside the live ones and swapped in. With drop false, withdrawn datasets stay.",
        arguments={"update": True, "drop": True},
    ),
    Schedule(
        "Update IATI data every three hours",
        f"{_TASKS}.start",
        "Fetches and writes what has changed in the IATI feed. Enable it to keep the index up to date.",
        cron="20 */3 * * *",
        enabled=False,
        arguments={"update": True, "drop": True},
    ),
    Schedule(
        "Clear all cores",
        f"{_TASKS}.clear_all_cores",
        "Empties the IATI cores. The stored files are kept, and the next update indexes everything again.",
    ),
    Schedule(
        "Clear one core",
        f"{_TASKS}.clear_cores_with_name",
        "Empties the IATI core that you name. The next update fills it again.",
        arguments={"core": ""},
    ),
    Schedule(
        "Revoke all tasks",
        f"{_TASKS}.revoke_all_tasks",
        "Empties every queue and cancels the current run. Steps that have begun are finished.",
    ),
    Schedule(
        "FCDO Replace partial url matches",
        f"{_TASKS}.fcdo_replace_partial_url",
        "Loads each dataset whose URL contains find_url from that URL with replace_url in its place. Later updates do "
        "the same, until you clear the override on the dataset's page.",
        arguments={"find_url": "", "replace_url": ""},
    ),
    Schedule(
        "Publisher metadata subtask",
        f"{_TASKS}.subtask_publisher_metadata",
        "Fetches the list of publishers and indexes it. Every update does this too.",
    ),
    Schedule(
        "Dataset metadata subtask",
        f"{_TASKS}.subtask_dataset_metadata",
        "Fetches the list of datasets and indexes those that changed. Every update does this too.",
    ),
    Schedule(
        "Process dataset metadata",
        "direct_indexing.metadata.dataset.subtask_process_dataset",
        "Indexes one dataset, given as its entry in the feed's list. With update false it is written whole.",
        arguments={"dataset": {}, "update": True},
    ),
    Schedule(
        "Index a custom dataset",
        f"{_TASKS}.index_custom_dataset",
        "Indexes the file at url under the publisher org. It survives updates and rebuilds.",
        arguments={"url": "", "title": "", "name": "", "org": ""},
    ),
    Schedule(
        "Remove a custom dataset",
        f"{_TASKS}.remove_custom_dataset",
        "Takes a custom or locally indexed dataset out of every core. dataset_id may be left empty.",
        arguments={"name": "", "org": "", "dataset_id": ""},
    ),
    Schedule(
        "Retry unindexed valid datasets",
        f"{_TASKS}.retry_unindexed_valid_datasets",
        "Tries again to load the datasets whose download failed.",
    ),
    Schedule(
        "Refresh the codelists",
        f"{_TASKS}.refresh_codelists",
        "Fetches the names of sectors, regions and other codes, and rewrites the activities that use a changed one.",
        cron="30 3 * * *",
    ),
    Schedule(
        "Expire drafts",
        f"{_TASKS}.expire_drafts",
        "Deletes expired drafts, and writes again any that a crash, an upgrade or a renamed code affects.",
        cron="50 * * * *",
    ),
    Schedule(
        "Write a snapshot",
        f"{_TASKS}.write_snapshot",
        "Writes every flat table as Parquet, for anyone to download from /api/v2/snapshot. Updates wait meanwhile.",
        cron="40 4 * * *",
        enabled=False,
    ),
    Schedule(
        "Resume interrupted IATI work",
        f"{_TASKS}.resume_interrupted",
        "Restarts a run whose worker died, and catches up after new exchange rates or an upgrade. It also starts the "
        "validation of changed files.",
        cron="* * * * *",
    ),
]
