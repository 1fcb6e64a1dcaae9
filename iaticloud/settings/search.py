from iaticloud.settings.parsing import env

SOLR_URLS = env.list("SOLR_URL", default=[])
SOLR_PREFIX = env.str("SOLR_PREFIX", default="")
SOLR_HEAP = env.str("SOLR_HEAP", default="2g")
SOLR_SHARDS = env.int("SOLR_SHARDS", default=1)
SOLR_REPLICAS = env.int("SOLR_REPLICAS", default=1)
