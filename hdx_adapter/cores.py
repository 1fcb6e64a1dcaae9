from solr.fields import Core, Field, Kind, Name


def _spelled(*names: str) -> tuple[Name, ...]:
    return tuple(map(Name, names))


HDX = Core(
    "hdx",
    [
        Field("title", Kind.NAME, catch_all=True, description="The name, then the resource's if one was chosen."),
        Field("name", Kind.NAME, description="The package's title, or else the name that was asked for."),
        Field("description", Kind.TEXT, catch_all=True, description="The resource's, or else the package's notes."),
        Field("notes", Kind.TEXT, catch_all=True, description="The package's, unless they are the description."),
        Field(
            "organisation",
            Kind.NAME,
            aliases=_spelled("organisation", "sourceOrganization"),
            catch_all=True,
            description="The title of the organisation that shares the package.",
        ),
        Field("organisation_name", Kind.REFERENCE, catch_all=True, description="As in its HDX address: ocha-yemen."),
        Field("source", Kind.NAME, catch_all=True, description="Who collected the data."),
        Field("tags", Kind.REFERENCE, many=True, catch_all=True, description="HDX's, HDX API and the application."),
        Field("license", Kind.CODE, description="One of the accepted licences, such as CC-BY, or Other."),
        Field("license_id", Kind.CODE, description="HDX's id of the licence."),
        Field("hdxLicense", Kind.TEXT, description="The licence in HDX's own words."),
        Field("country", Kind.NAME, many=True, catch_all=True, description="HDX's names of the locations."),
        Field("country_code", Kind.CODE, many=True, description="ISO2, as in IATI's recipient countries."),
        Field("country_iso3", Kind.CODE, many=True, description="ISO3, in capitals."),
        Field("date_start", Kind.DATE, description="The start of the period that the data covers."),
        Field("date_end", Kind.DATE, description="The end of that period. Absent when it is ongoing."),
        Field("ongoing", Kind.BOOLEAN, description="The period has no end."),
        Field("created", Kind.DATE, description="When the package was added to HDX."),
        Field("modified", Kind.DATE, description="When the package last changed on HDX."),
        Field("archived", Kind.BOOLEAN, description="HDX has archived the package, and still serves it."),
        Field("package_id", Kind.CODE, description="HDX's id of the package."),
        Field("package_name", Kind.CODE, catch_all=True, description="As in the package's HDX address."),
        Field("resource", Kind.CODE, description="HDX's id of the resource."),
        Field("resource_name", Kind.NAME, catch_all=True, description="Usually the name of the file."),
        Field("resource_modified", Kind.DATE, description="When the resource's data last changed."),
        Field("format", Kind.CODE, description="The resource's format, in capitals."),
        Field("page_url", Kind.STORED, aliases=_spelled("page_url", "dataSourceUrl"), description="The page on HDX."),
        Field(
            "download_url",
            Kind.STORED,
            aliases=_spelled("dataDownloadUrl", "dataSourceEndpoint"),
            description="Where the resource is downloaded.",
        ),
        Field("language", Kind.CODE, description="Always en."),
        Field("status", Kind.CODE, description="Always published: other datasets are not in the core."),
    ],
    description="One document for each published dataset from the Humanitarian Data Exchange.",
)

CORES = [HDX]
