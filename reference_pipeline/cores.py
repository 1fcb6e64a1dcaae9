from solr.fields import Core, Field, Kind

# Raise the number whenever match records or their keys change, so that an older core counts as outdated.
KEYS = "keys_2"

BIBLIOGRAPHY = Core(
    "bibliography",
    [
        Field(KEYS, Kind.REFERENCE, many=True, stored=False, internal=True),
        Field("card", Kind.STORED, internal=True),
        Field("year", Kind.INTEGER, description="The year of publication."),
        Field("citation_count", Kind.INTEGER, description="The number of papers that cite the work."),
    ],
    description="The catalogue, as the reference resolver searches it.",
    public=False,
)
CORES = [BIBLIOGRAPHY]
