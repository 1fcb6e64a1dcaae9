"""Version 2.03 of the IATI Standard, declared once. The reader, the schemas and every field name derive from it."""

from direct_indexing.standard.nodes import Form, Node, Repeats, Value, exactly_one, many, named, one

LANG = Value("lang", Form.LANGUAGE)
NARRATIVE = one("narrative", Value(form=Form.TEXT), LANG, repeats=Repeats.FIRST_PAIRED)
NAMING = one("narrative", Value(form=Form.NAME), LANG, repeats=Repeats.FIRST_PAIRED)

CODE = Value("code")
TYPE = Value("type")
REF = Value("ref")
ORGANISATION_REF = Value("ref", Form.REFERENCE)
ORGANISATION_TYPE = Value("type", codelists={"": "OrganisationType"})
VOCABULARY = Value("vocabulary")
FIRST_VOCABULARY = Value("vocabulary", default="1", spellings="Vocabulary")
VOCABULARY_URI = Value("vocabulary-uri")
PERCENTAGE = Value("percentage", Form.PERCENTAGE)
ISO_DATE = Value("iso-date", Form.DATE)
REQUIRED_DATE = Value("iso-date", Form.DATE, required=True)
CURRENCY = Value("currency", Form.CURRENCY)
VALUE_DATE = Value("value-date", Form.DATE)
AMOUNT = Value(form=Form.AMOUNT)
YEAR = Value("year", Form.INTEGER)
HUMANITARIAN = Value("humanitarian", Form.BOOLEAN)
AGGREGATION_STATUS = Value("aggregation-status", Form.BOOLEAN)
BUDGET_STATUS = Value("status", default="1", spellings="BudgetStatus", codelists={"": "BudgetStatus"})
RECORD = (Value("last-updated-datetime", Form.MOMENT), LANG, Value("default-currency", Form.CURRENCY))

TITLE = one("title", NARRATIVE)
DESCRIPTION = one("description", NARRATIVE)
COMMENT = one("comment", NARRATIVE)
MONEY = exactly_one("value", Value(form=Form.AMOUNT, required=True), CURRENCY, VALUE_DATE)
PERIOD = (one("period-start", ISO_DATE), one("period-end", ISO_DATE))
COUNTRY = (Value("code", Form.UPPER_CODE, required=True, codelists={"": "Country"}), NAMING)
REGION = (Value("code", required=True, codelists={"1": "Region"}), FIRST_VOCABULARY, VOCABULARY_URI, NAMING)
SECTOR_LISTS = {"1": "Sector", "2": "SectorCategory", "7": "UNSDG-Goals", "8": "UNSDG-Targets"}
SECTOR = (Value("code", required=True, codelists=SECTOR_LISTS), FIRST_VOCABULARY, VOCABULARY_URI, NAMING)
AID_TYPE_LISTS = {"1": "AidType", "2": "EarmarkingCategory", "4": "CashandVoucherModalities"}
REPORTING_ORG = one(
    "reporting-org", ORGANISATION_REF, ORGANISATION_TYPE, Value("secondary-reporter", Form.BOOLEAN), NAMING
)
PROVIDER = one("provider-org", ORGANISATION_REF, Value("provider-activity-id", Form.REFERENCE), TYPE, NAMING)
RECEIVER = one(
    "receiver-org", ORGANISATION_REF, Value("receiver-activity-id", Form.REFERENCE), ORGANISATION_TYPE, NAMING
)
DOCUMENT = (
    Value("url"),
    Value("format"),
    TITLE,
    DESCRIPTION,
    many("category", CODE),
    one("language", CODE, repeats=Repeats.FIRST_PAIRED),
    one("document-date", ISO_DATE),
)
DOCUMENT_LINK = many("document-link", *DOCUMENT)
# A measure's value may be a word as well as a number, so it stays text.
MEASURE = (
    Value("value"),
    many("location", REF),
    many("dimension", Value("name"), Value("value")),
    COMMENT,
    DOCUMENT_LINK,
)


def _coded(*tags: str) -> tuple[Node, ...]:
    return tuple(one(tag, CODE) for tag in tags)


TRANSACTION = many(
    "transaction",
    REF,
    HUMANITARIAN,
    exactly_one("transaction-type", Value("code", required=True, spellings="TransactionType")),
    exactly_one("transaction-date", REQUIRED_DATE),
    MONEY,
    DESCRIPTION,
    PROVIDER,
    RECEIVER,
    many("sector", *SECTOR),
    one("recipient-country", *COUNTRY),
    one("recipient-region", *REGION),
    many("aid-type", Value("code", Form.UPPER_CODE), FIRST_VOCABULARY),
    *_coded("disbursement-channel", "flow-type", "finance-type", "tied-status"),
)

RESULT = many(
    "result",
    Value("type", spellings="ResultType"),
    AGGREGATION_STATUS,
    TITLE,
    DESCRIPTION,
    DOCUMENT_LINK,
    many("reference", CODE, VOCABULARY, VOCABULARY_URI),
    many(
        "indicator",
        Value("measure"),
        Value("ascending", Form.BOOLEAN),
        AGGREGATION_STATUS,
        TITLE,
        DESCRIPTION,
        DOCUMENT_LINK,
        many("reference", CODE, VOCABULARY, Value("indicator-uri")),
        many("baseline", ISO_DATE, YEAR, *MEASURE),
        many("period", *PERIOD, many("target", *MEASURE), many("actual", *MEASURE)),
    ),
)

LOCATION = many(
    "location",
    REF,
    many("location-id", CODE, VOCABULARY),
    one("name", NAMING),
    DESCRIPTION,
    one("activity-description", NARRATIVE),
    many("administrative", CODE, VOCABULARY, Value("level", Form.INTEGER)),
    one("point", Value("srsName"), one("pos", Value())),
    *_coded("location-reach", "exactness", "location-class", "feature-designation"),
)

CRS_ADDITIONS = one(
    "crs-add",
    many("other-flags", CODE, Value("significance", Form.BOOLEAN)),
    one(
        "loan-terms",
        Value("rate-1", Form.PERCENTAGE),
        Value("rate-2", Form.PERCENTAGE),
        *_coded("repayment-type", "repayment-plan"),
        *(one(tag, ISO_DATE) for tag in ("commitment-date", "repayment-first-date", "repayment-final-date")),
    ),
    one(
        "loan-status",
        YEAR,
        CURRENCY,
        VALUE_DATE,
        *(
            one(tag, AMOUNT)
            for tag in ("interest-received", "principal-outstanding", "principal-arrears", "interest-arrears")
        ),
    ),
    one("channel-code", Value()),
)

ACTIVITY = named(
    one(
        "iati-activity",
        *RECORD,
        HUMANITARIAN,
        Value("hierarchy", Form.INTEGER, default=1),
        Value("linked-data-uri"),
        Value("budget-not-provided"),
        one("iati-identifier", Value(form=Form.REFERENCE)),
        REPORTING_ORG,
        one("title", NAMING),
        many("description", TYPE, NARRATIVE),
        many(
            "participating-org",
            ORGANISATION_REF,
            TYPE,
            Value("role", spellings="OrganisationRole"),
            Value("activity-id", Form.REFERENCE),
            Value("crs-channel-code"),
            NAMING,
        ),
        many("other-identifier", Value("ref", Form.REFERENCE), TYPE, one("owner-org", ORGANISATION_REF, NAMING)),
        one(
            "activity-status",
            Value("code", spellings="ActivityStatus", codelists={"": "ActivityStatus"}),
            Value("text"),
        ),
        many("activity-date", Value("type", spellings="ActivityDateType"), ISO_DATE, NARRATIVE),
        many(
            "contact-info",
            TYPE,
            *(one(tag, NARRATIVE) for tag in ("organisation", "department", "person-name", "job-title")),
            *(many(tag, Value()) for tag in ("telephone", "email", "website")),
            many("mailing-address", NARRATIVE),
        ),
        many("recipient-country", *COUNTRY, PERCENTAGE),
        many("recipient-region", *REGION, PERCENTAGE),
        LOCATION,
        many("sector", *SECTOR, PERCENTAGE),
        many(
            "tag",
            Value("code", codelists={"2": "UNSDG-Goals", "3": "UNSDG-Targets"}),
            Value("vocabulary", codelists={"": "TagVocabulary"}),
            VOCABULARY_URI,
            NAMING,
        ),
        one("country-budget-items", VOCABULARY, many("budget-item", CODE, PERCENTAGE, DESCRIPTION)),
        many("humanitarian-scope", TYPE, VOCABULARY, VOCABULARY_URI, CODE, NAMING),
        many(
            "policy-marker",
            Value("vocabulary", default="1", spellings="Vocabulary", codelists={"": "PolicyMarkerVocabulary"}),
            VOCABULARY_URI,
            Value("code", codelists={"1": "PolicyMarker"}),
            Value("significance", codelists={"": "PolicySignificance"}),
            NARRATIVE,
        ),
        *_coded(
            "activity-scope", "collaboration-type", "default-flow-type", "default-finance-type", "default-tied-status"
        ),
        many("default-aid-type", Value("code", Form.UPPER_CODE, codelists=AID_TYPE_LISTS), FIRST_VOCABULARY),
        many(
            "budget",
            Value("type", default="1", spellings="BudgetType", codelists={"": "BudgetType"}),
            BUDGET_STATUS,
            exactly_one("period-start", REQUIRED_DATE),
            exactly_one("period-end", REQUIRED_DATE),
            MONEY,
        ),
        many("planned-disbursement", Value("type", spellings="BudgetType"), *PERIOD, MONEY, PROVIDER, RECEIVER),
        one("capital-spend", PERCENTAGE),
        TRANSACTION,
        DOCUMENT_LINK,
        many("related-activity", Value("ref", Form.REFERENCE), Value("type", spellings="RelatedActivityType")),
        many("legacy-data", Value("name"), Value("value", Form.TEXT), Value("iati-equivalent")),
        one("conditions", Value("attached", Form.BOOLEAN), many("condition", TYPE, NARRATIVE)),
        RESULT,
        CRS_ADDITIONS,
        one(
            "fss",
            Value("extraction-date", Form.DATE),
            Value("priority", Form.BOOLEAN),
            Value("phaseout-year", Form.INTEGER),
            many("forecast", AMOUNT, YEAR, CURRENCY, VALUE_DATE),
        ),
    )
)

ORGANISATION_BUDGET = (BUDGET_STATUS, *PERIOD, MONEY, many("budget-line", REF, MONEY, NARRATIVE))

ORGANISATION = named(
    one(
        "iati-organisation",
        *RECORD,
        one("organisation-identifier", Value(form=Form.REFERENCE)),
        one("name", NAMING),
        REPORTING_ORG,
        many("total-budget", *ORGANISATION_BUDGET),
        many("recipient-org-budget", one("recipient-org", ORGANISATION_REF, NAMING), *ORGANISATION_BUDGET),
        many("recipient-region-budget", one("recipient-region", *REGION), *ORGANISATION_BUDGET),
        many("recipient-country-budget", one("recipient-country", *COUNTRY), *ORGANISATION_BUDGET),
        many("total-expenditure", *PERIOD, MONEY, many("expense-line", REF, MONEY, NARRATIVE)),
        many("document-link", *DOCUMENT, many("recipient-country", *COUNTRY)),
    )
)

TREES = {"activity": ACTIVITY, "organisation": ORGANISATION}
IDENTIFIER_FIELDS = {"activity": "iati_identifier", "organisation": "organisation_identifier"}
