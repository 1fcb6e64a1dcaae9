"""Settings of reference_pipeline."""

from iaticloud.settings.parsing import env

REFERENCES_MIN_SCORE = env.float("REFERENCES_MIN_SCORE", default=0.8)
REFERENCES_RESOLVER_URL = env.str("REFERENCES_RESOLVER_URL", default="")
REFERENCES_RESOLVER_TOKEN = env.str("REFERENCES_RESOLVER_TOKEN", default="")
REFERENCES_API_BATCH = env.int("REFERENCES_API_BATCH", default=16)
REFERENCES_API_TOKEN = env.str("REFERENCES_API_TOKEN", default="")
