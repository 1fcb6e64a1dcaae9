from iaticloud.settings.parsing import env

HDX_URL = (env.str("HDX_URL", default="") or "https://data.humdata.org").partition("/api/")[0].rstrip("/")
HDX_SECONDS_BETWEEN_REQUESTS = env.float("HDX_SECONDS_BETWEEN_REQUESTS", default=1.0)
HDX_TIMEOUT_SECONDS = env.float("HDX_TIMEOUT_SECONDS", default=120.0)
HDX_APPLICATION = env.str("HDX_APPLICATION", default="data4sdgs")
HDX_API_TOKEN = env.str("HDX_API_TOKEN", default="").strip()
CT_URL = env.str("CT_URL", default="").rstrip("/")
CT_TOKEN = env.str("CT_TOKEN", default="").strip()
