from iaticloud.settings.parsing import env

IATI_MAX_FILE_BYTES = env.int("IATI_MAX_FILE_MB", default=2048) << 20
IATI_MAX_UNPACKED_BYTES = env.int("IATI_MAX_UNPACKED_MB", default=65536) << 20
IATI_CODELIST_URL = env.str("IATI_CODELIST_URL", default="https://codelists.codeforiati.org/api/json/en/")
IATI_ORG_ID_URL = env.str("IATI_ORG_ID_URL", default="https://org-id.guide/download.json")
IATI_CURRENCIES = list(
    dict.fromkeys(["USD", "GBP", *(code.strip().upper() for code in env.list("IATI_EXTRA_CURRENCIES", default=[]))])
)

IATI_SOURCE = env.str("IATI_SOURCE", default="bulk")  # bulk, legacy, or the path of a folder or ZIP
IATI_FEED_URL = env.str("IATI_FEED_URL", default="https://bulk-data.iatistandard.org").rstrip("/")
METADATA_DATASET_URL = env.str("METADATA_DATASET_URL", default="https://registry.codeforiati.org/dataset_list.json")
METADATA_PUBLISHER_URL = env.str(
    "METADATA_PUBLISHER_URL", default="https://registry.codeforiati.org/publisher_list.json"
)
DATASET_URL = env.str("DATASET_URL", default="https://data.iati-data-dump.opendataservices.coop/data.zip")
FRESH = env.bool("FRESH", default=True)

CHANGES_DAYS = env.int("CHANGES_DAYS", default=90)
DRAFT_DAYS = env.int("DRAFT_DAYS", default=14)
VALIDATIONS_PER_MINUTE = env.int("VALIDATIONS_PER_MINUTE", default=120)
