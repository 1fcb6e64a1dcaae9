"""The parts of a reply beside its documents: facets, groups and highlights. Each adds its part to a request's plan."""
