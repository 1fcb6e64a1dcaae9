from iaticloud.schedules import Schedule

SCHEDULES = [
    Schedule(
        "Retry queued references",
        "reference_pipeline.tasks.retry_queued_references",
        "Finishes the references that an outage or a stopped worker left queued.",
        "*/5 * * * *",
    ),
    Schedule(
        "Bibliography: catch up",
        "reference_pipeline.tasks.catch_up",
        "Rebuilds the bibliography core after an upgrade that changes its schema.",
        "*/15 * * * *",
    ),
    Schedule(
        "References: follow changes",
        "reference_pipeline.tasks.follow_changes",
        "Counts citations again, and retries the unresolved references that a grown catalogue can answer.",
        "*/5 * * * *",
    ),
    Schedule(
        "Scan the reference folder",
        "reference_pipeline.tasks.scan_reference_folder",
        "Resolves the source files in REFERENCES_FOLDER that are new or changed.",
        "*/10 * * * *",
    ),
]
