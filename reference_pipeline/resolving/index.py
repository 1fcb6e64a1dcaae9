"""The `bibliography` core and the table of journal names, as the matcher asks them."""

from collections import defaultdict
from collections.abc import Collection

from iaticloud.storage.database import chunks
from reference_pipeline.cores import BIBLIOGRAPHY, KEYS
from reference_pipeline.models.catalogue import JournalName
from reference_pipeline.resolving.match_record import MatchRecord
from solr.client import Solr

# Keeps a request below Solr's limit on form data, even if every character of every key needs escaping.
KEYS_PER_REQUEST = 3000


class SolrIndex:
    def __init__(self, solr: Solr) -> None:
        self.solr = solr

    def counts(self, keys: Collection[str]) -> dict[str, int]:
        """Returns how many records have each key."""
        counts: dict[str, int] = {}
        for chunk in chunks(keys, KEYS_PER_REQUEST):
            asked = {"terms": "true", "terms.fl": KEYS, "terms.list": ",".join(chunk), "terms.limit": -1}
            reply = self.solr.select(BIBLIOGRAPHY.name, {**asked, "q": "*:*", "rows": 0, "json.nl": "map"})
            counts |= reply["terms"].get(KEYS, {})
        return counts

    def records(self, keys: Collection[str]) -> dict[str, list[MatchRecord]]:
        """Returns the records that have each key."""
        found = defaultdict(list)
        for chunk in chunks(keys, KEYS_PER_REQUEST):
            wanted = set(chunk)
            query = {"q": f"{{!terms f={KEYS} cache=false}}{','.join(chunk)}", "fl": "card"}
            for page in self.solr.pages(BIBLIOGRAPHY.name, query, size=5000):
                for record in (MatchRecord.loads(document["card"]) for document in page):
                    for key in wanted & record.keys():
                        found[key].append(record)
        return found

    def stems(self, names: Collection[str]) -> dict[str, set[str]]:
        """Returns the bibstems of the journals that go by each name."""
        stems = defaultdict(set)
        for chunk in chunks(names):
            for key, stem in JournalName.objects.filter(key__in=chunk).values_list("key", "bibstem"):
                stems[key].add(stem)
        return stems
