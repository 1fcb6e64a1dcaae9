"""Settings of reference_pipeline."""

from django.core.exceptions import ImproperlyConfigured

from iaticloud.settings.parsing import env

REFERENCES_MIN_SCORE = env.float("REFERENCES_MIN_SCORE", default=0.8)
if not 0 <= REFERENCES_MIN_SCORE <= 1:
    raise ImproperlyConfigured("The setting REFERENCES_MIN_SCORE must be from 0 to 1.")
REFERENCES_RESOLVER_URL = env.str("REFERENCES_RESOLVER_URL", default="")
REFERENCES_RESOLVER_TOKEN = env.str("REFERENCES_RESOLVER_TOKEN", default="")
REFERENCES_API_BATCH = env.int("REFERENCES_API_BATCH", default=16)
REFERENCES_API_TOKEN = env.str("REFERENCES_API_TOKEN", default="")
