"""Settings of the public API."""

from iaticloud.settings.parsing import env

API_QUERY_SECONDS = env.float("API_QUERY_SECONDS", default=30)
API_REQUESTS_PER_MINUTE = env.int("API_REQUESTS_PER_MINUTE", default=12_000)
API_FACET_VALUES = env.int("API_FACET_VALUES", default=1_000_000)
API_STALL_SECONDS = env.float("API_STALL_SECONDS", default=60)
API_PROXIES = env.int("API_PROXIES", default=0)
