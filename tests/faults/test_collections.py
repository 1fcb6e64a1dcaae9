from harness.site import drop_cores
from solr import collections, schema
from solr.client import Solr
from solr.fields import Core


def test_a_collection_that_solr_only_began_to_create_is_made_again(solr):
    own, core = Solr(solr.nodes, f"half{solr.prefix}"), Core("half", [])
    version = schema.version(core)
    config = f"iaticloud_half_{version}"
    own.admin("configs", schema.config_archive(core), action="UPLOAD", name=config, overwrite="true")
    # Known to the cluster, with no replica: what a kill at that moment leaves.
    options = {"numShards": 1, "createNodeSet": "EMPTY", "collection.configName": config}
    own.admin("collections", action="CREATE", name=f"{own.prefix}half_{version}_first", **options)
    try:
        collections.ensure(own, [core])
        assert own.count("half") == 0
    finally:
        drop_cores(own)
