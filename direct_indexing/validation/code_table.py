"""Which codelist each coded value must be on, with the official Validator's number and category for the check."""

from typing import NamedTuple

from direct_indexing.standard.structure import BEFORE_2_03, SINCE_2_02, SINCE_2_03, VERSIONS


class Coded(NamedTuple):
    """A coded value. Its check's id is `9.<number>.1`. With a `vocabulary`, only codes of that one are checked."""

    number: int
    path: str
    codelist: str
    versions: tuple[str, ...] = VERSIONS
    vocabulary: str = ""


# By kind of record, and then by category.
CODED = {
    "iati-activity": {
        "financial": [
            Coded(2, "@budget-not-provided", "BudgetNotProvided", SINCE_2_03),
            Coded(3, "@default-currency", "Currency"),
            Coded(7, "budget/@status", "BudgetStatus", SINCE_2_02),
            Coded(8, "budget/@type", "BudgetType"),
            Coded(9, "budget/value/@currency", "Currency"),
            Coded(30, "fss/forecast/@currency", "Currency"),
            Coded(43, "planned-disbursement/@type", "BudgetType"),
            Coded(44, "planned-disbursement/provider-org/@type", "OrganisationType", SINCE_2_02),
            Coded(45, "planned-disbursement/receiver-org/@type", "OrganisationType", SINCE_2_02),
            Coded(46, "planned-disbursement/value/@currency", "Currency"),
            Coded(80, "transaction/aid-type/@code", "AidType", BEFORE_2_03),
            Coded(80, "transaction/aid-type/@code", "AidType", SINCE_2_03, vocabulary="1"),
            Coded(81, "transaction/aid-type/@vocabulary", "AidTypeVocabulary", SINCE_2_03),
            Coded(82, "transaction/disbursement-channel/@code", "DisbursementChannel"),
            Coded(83, "transaction/finance-type/@code", "FinanceType"),
            Coded(84, "transaction/flow-type/@code", "FlowType"),
            Coded(85, "transaction/recipient-country/@code", "Country"),
            Coded(86, "transaction/recipient-region/@code", "Region", vocabulary="1"),
            Coded(87, "transaction/recipient-region/@vocabulary", "RegionVocabulary"),
            Coded(88, "transaction/provider-org/@type", "OrganisationType", SINCE_2_02),
            Coded(89, "transaction/receiver-org/@type", "OrganisationType", SINCE_2_02),
            Coded(90, "transaction/sector/@code", "Sector", vocabulary="1"),
            Coded(91, "transaction/sector/@vocabulary", "SectorVocabulary"),
            Coded(92, "transaction/tied-status/@code", "TiedStatus"),
            Coded(93, "transaction/transaction-type/@code", "TransactionType"),
            Coded(94, "transaction/value/@currency", "Currency"),
            Coded(124, "transaction/sector/@code", "SectorCategory", vocabulary="2"),
            Coded(129, "transaction/aid-type/@code", "EarmarkingCategory", SINCE_2_03, vocabulary="2"),
            Coded(130, "transaction/aid-type/@code", "CashandVoucherModalities", SINCE_2_03, vocabulary="4"),
            Coded(131, "transaction/sector/@code", "UNSDG-Goals", vocabulary="7"),
            Coded(132, "transaction/sector/@code", "UNSDG-Targets", vocabulary="8"),
        ],
        "information": [
            Coded(4, "activity-date/@type", "ActivityDateType"),
            Coded(5, "activity-status/@code", "ActivityStatus"),
            Coded(6, "activity-scope/@code", "ActivityScope"),
            Coded(12, "contact-info/@type", "ContactType"),
            Coded(26, "description/@type", "DescriptionType"),
        ],
        "classifications": [
            Coded(10, "collaboration-type/@code", "CollaborationType"),
            Coded(13, "country-budget-items/@vocabulary", "BudgetIdentifierVocabulary"),
            Coded(14, "country-budget-items/budget-item/@code", "BudgetIdentifier", BEFORE_2_03, vocabulary="1"),
            Coded(16, "crs-add/channel-code", "CRSChannelCode", SINCE_2_02),
            Coded(17, "crs-add/other-flags/@code", "CRSAddOtherFlags"),
            Coded(18, "crs-add/loan-status/@currency", "Currency"),
            Coded(19, "crs-add/loan-terms/repayment-plan/@code", "LoanRepaymentPeriod"),
            Coded(20, "crs-add/loan-terms/repayment-type/@code", "LoanRepaymentType"),
            Coded(21, "default-aid-type/@code", "AidType", BEFORE_2_03),
            Coded(21, "default-aid-type/@code", "AidType", SINCE_2_03, vocabulary="1"),
            Coded(22, "default-aid-type/@vocabulary", "AidTypeVocabulary", SINCE_2_03),
            Coded(23, "default-finance-type/@code", "FinanceType"),
            Coded(24, "default-flow-type/@code", "FlowType"),
            Coded(25, "default-tied-status/@code", "TiedStatus"),
            Coded(31, "humanitarian-scope/@type", "HumanitarianScopeType", SINCE_2_02),
            Coded(32, "humanitarian-scope/@vocabulary", "HumanitarianScopeVocabulary", SINCE_2_02),
            Coded(47, "policy-marker/@code", "PolicyMarker", vocabulary="1"),
            Coded(48, "policy-marker/@significance", "PolicySignificance"),
            Coded(49, "policy-marker/@vocabulary", "PolicyMarkerVocabulary"),
            Coded(76, "sector/@code", "Sector", vocabulary="1"),
            Coded(77, "sector/@code", "SectorCategory", vocabulary="2"),
            Coded(78, "sector/@vocabulary", "SectorVocabulary"),
            Coded(79, "tag/@vocabulary", "TagVocabulary", SINCE_2_03),
            Coded(129, "sector/@code", "UNSDG-Goals", vocabulary="7"),
            Coded(130, "sector/@code", "UNSDG-Targets", vocabulary="8"),
        ],
        "performance": [
            Coded(11, "conditions/condition/@type", "ConditionType"),
            Coded(55, "result/@type", "ResultType"),
            Coded(57, "result/document-link/@format", "FileFormat", SINCE_2_03),
            Coded(58, "result/document-link/category/@code", "DocumentCategory", SINCE_2_03),
            Coded(59, "result/document-link/language/@code", "Language", SINCE_2_03),
            Coded(60, "result/indicator/@measure", "IndicatorMeasure"),
            Coded(61, "result/indicator/baseline/document-link/@format", "FileFormat", SINCE_2_03),
            Coded(62, "result/indicator/baseline/document-link/category/@code", "DocumentCategory", SINCE_2_03),
            Coded(63, "result/indicator/baseline/document-link/language/@code", "Language", SINCE_2_03),
            Coded(65, "result/indicator/document-link/@format", "FileFormat", SINCE_2_03),
            Coded(66, "result/indicator/document-link/category/@code", "DocumentCategory", SINCE_2_03),
            Coded(67, "result/indicator/document-link/language/@code", "Language", SINCE_2_03),
            Coded(68, "result/indicator/period/actual/document-link/@format", "FileFormat", SINCE_2_03),
            Coded(69, "result/indicator/period/actual/document-link/category/@code", "DocumentCategory", SINCE_2_03),
            Coded(70, "result/indicator/period/actual/document-link/language/@code", "Language", SINCE_2_03),
            Coded(71, "result/indicator/period/target/document-link/@format", "FileFormat", SINCE_2_03),
            Coded(72, "result/indicator/period/target/document-link/category/@code", "DocumentCategory", SINCE_2_03),
            Coded(73, "result/indicator/period/target/document-link/language/@code", "Language", SINCE_2_03),
            Coded(74, "result/indicator/reference/@vocabulary", "IndicatorVocabulary", SINCE_2_02),
            Coded(75, "result/reference/@vocabulary", "ResultVocabulary", SINCE_2_03),
        ],
        "documents": [
            Coded(27, "document-link/@format", "FileFormat"),
            Coded(28, "document-link/category/@code", "DocumentCategory"),
            Coded(29, "document-link/language/@code", "Language"),
        ],
        "geo": [
            Coded(33, "location/administrative/@vocabulary", "GeographicVocabulary"),
            Coded(34, "location/feature-designation/@code", "LocationType"),
            Coded(35, "location/location-class/@code", "GeographicLocationClass"),
            Coded(36, "location/location-id/@vocabulary", "GeographicVocabulary"),
            Coded(37, "location/location-reach/@code", "GeographicLocationReach"),
            Coded(38, "location/exactness/@code", "GeographicExactness"),
            Coded(50, "recipient-country/@code", "Country"),
            Coded(51, "recipient-region/@code", "Region", vocabulary="1"),
            Coded(52, "recipient-region/@vocabulary", "RegionVocabulary"),
            Coded(117, "location/administrative/@code", "Country", vocabulary="A4"),
        ],
        "identifiers": [
            Coded(39, "other-identifier/@type", "OtherIdentifierType"),
            Coded(54, "reporting-org/@type", "OrganisationType"),
        ],
        "participating": [
            Coded(40, "participating-org/@crs-channel-code", "CRSChannelCode", SINCE_2_03),
            Coded(41, "participating-org/@role", "OrganisationRole"),
            Coded(42, "participating-org/@type", "OrganisationType"),
        ],
        "relations": [
            Coded(53, "related-activity/@type", "RelatedActivityType"),
        ],
        "iati": [
            Coded(125, "tag/@code", "UNSDG-Goals", SINCE_2_03, vocabulary="2"),
            Coded(126, "tag/@code", "UNSDG-Targets", SINCE_2_03, vocabulary="3"),
            Coded(127, "default-aid-type/@code", "EarmarkingCategory", SINCE_2_03, vocabulary="2"),
            Coded(128, "default-aid-type/@code", "CashandVoucherModalities", SINCE_2_03, vocabulary="4"),
        ],
    },
    "iati-organisation": {
        "organisation": [
            Coded(96, "@default-currency", "Currency"),
        ],
        "documents": [
            Coded(98, "document-link/@format", "FileFormat"),
            Coded(99, "document-link/category/@code", "DocumentCategory"),
            Coded(100, "document-link/language/@code", "Language"),
            Coded(101, "document-link/recipient-country/@code", "Country"),
        ],
        "financial": [
            Coded(102, "recipient-country-budget/@status", "BudgetStatus", SINCE_2_02),
            Coded(103, "recipient-country-budget/recipient-country/@code", "Country"),
            Coded(104, "recipient-country-budget/value/@currency", "Currency"),
            Coded(105, "recipient-org-budget/@status", "BudgetStatus", SINCE_2_02),
            Coded(106, "recipient-org-budget/value/@currency", "Currency"),
            Coded(107, "recipient-region-budget/@status", "BudgetStatus", SINCE_2_02),
            Coded(108, "recipient-region-budget/recipient-region/@code", "Region", SINCE_2_02, vocabulary="1"),
            Coded(113, "total-budget/@status", "BudgetStatus", SINCE_2_02),
            Coded(114, "total-budget/value/@currency", "Currency"),
            Coded(122, "recipient-country-budget/budget-line/value/@currency", "Currency"),
            Coded(123, "recipient-org-budget/budget-line/value/@currency", "Currency"),
        ],
        "geo": [
            Coded(109, "recipient-region-budget/recipient-region/@vocabulary", "RegionVocabulary", SINCE_2_02),
            Coded(110, "recipient-region-budget/budget-line/value/@currency", "Currency", SINCE_2_02),
            Coded(111, "recipient-region-budget/value/@currency", "Currency", SINCE_2_02),
        ],
        "information": [
            Coded(112, "reporting-org/@type", "OrganisationType"),
        ],
    },
}
LIST_NAMES = frozenset(row.codelist for by_category in CODED.values() for rows in by_category.values() for row in rows)
