import re

from iaticloud.settings.parsing import env

# Flower and Django's debug page list every setting, and hide those with PASS in their name.
SOLR_URLS_WITH_PASSWORD = env.list("SOLR_URL", default=[])
SOLR_URLS = [re.sub("//.*@", "//", url) for url in SOLR_URLS_WITH_PASSWORD]
SOLR_PREFIX = env.str("SOLR_PREFIX", default="")
SOLR_HEAP = env.str("SOLR_HEAP", default="2g")
SOLR_LINGER_SECONDS = env.int("SOLR_LINGER_SECONDS", default=90)
SOLR_SHARDS = env.int("SOLR_SHARDS", default=1)
SOLR_REPLICAS = env.int("SOLR_REPLICAS", default=1)
