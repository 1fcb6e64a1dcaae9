from iaticloud.schedules import Schedule

SCHEDULES = [
    Schedule(
        "HDX: refresh every dataset",
        "hdx_adapter.tasks.refresh",
        "Fetches every registered package again and writes what changed.",
        "20 5 * * *",
    ),
    Schedule(
        "HDX: catch up",
        "hdx_adapter.tasks.catch_up",
        "Finishes interrupted harvests, and retries what HDX, Solr or the gateway failed to answer.",
        "*/15 * * * *",
    ),
    Schedule(
        "HDX: harvest",
        "hdx_adapter.tasks.harvest",
        "Registers every package that matches the keyword arguments. With all of them empty, that is all of HDX.",
        arguments={"search": "", "country": "", "organisation": "", "each_resource": False},
    ),
    Schedule("HDX: rebuild the core", "hdx_adapter.tasks.rebuild", "Fills the hdx core anew from the database."),
]
