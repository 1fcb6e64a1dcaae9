"""Plans a request, fetches its documents from Solr, and shows them under the names that the client asked for."""
