"""Pure transforms: from HDX's replies to packages, and from packages to metadata, tags and search documents."""
