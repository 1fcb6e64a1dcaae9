from iaticloud.settings.environment import env

IATI_MAX_FILE_BYTES = env.int("IATI_MAX_FILE_MB", default=2048) << 20
IATI_MAX_UNPACKED_BYTES = env.int("IATI_MAX_UNPACKED_MB", default=65536) << 20
IATI_CODELIST_URL = env.str("IATI_CODELIST_URL", default="https://codelists.codeforiati.org/api/json/en/")
