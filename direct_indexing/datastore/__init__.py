"""The official IATI Datastore's API, as a translation onto our own: the same cores, under its names and shapes."""
