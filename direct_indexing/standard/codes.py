"""The Standard's small closed codelists (IATI Standard, CC BY 4.0), and older ways of writing their codes."""

from collections.abc import Mapping

Codelists = Mapping[str, Mapping[str, str]]  # by the list's name, each code's name

# Transaction types by the way that the money moves for the reporter. Interest and repayments may go either way.
INCOMING_TYPES = ("1", "9", "11", "13")
OUTGOING_TYPES = ("2", "3", "4", "7", "8", "10", "12")


def _numbered(*names: str, start: int = 1) -> dict[str, str]:
    return {str(code): name for code, name in enumerate(names, start)}


CLOSED_LISTS: dict[str, dict[str, str]] = {
    "ActivityDateType": _numbered("Planned start", "Actual start", "Planned End", "Actual end"),
    "ActivityStatus": _numbered(
        "Pipeline/identification", "Implementation", "Finalisation", "Closed", "Cancelled", "Suspended"
    ),
    "BudgetStatus": _numbered("Indicative", "Committed"),
    "BudgetType": _numbered("Original", "Revised"),
    "OrganisationRole": _numbered("Funding", "Accountable", "Extending", "Implementing"),
    "OrganisationType": {
        "10": "Government",
        "11": "Local Government",
        "15": "Other Public Sector",
        "21": "International NGO",
        "22": "National NGO",
        "23": "Regional NGO",
        "24": "Partner Country based NGO",
        "30": "Public Private Partnership",
        "40": "Multilateral",
        "60": "Foundation",
        "70": "Private Sector",
        "71": "Private Sector in Provider Country",
        "72": "Private Sector in Aid Recipient Country",
        "73": "Private Sector in Third Country",
        "80": "Academic, Training and Research",
        "90": "Other",
    },
    "PolicyMarker": _numbered(
        "Gender Equality",
        "Aid to Environment",
        "Participatory Development/Good Governance",
        "Trade Development",
        "Aid Targeting the Objectives of the Convention on Biological Diversity",
        "Aid Targeting the Objectives of the Framework Convention on Climate Change - Mitigation",
        "Aid Targeting the Objectives of the Framework Convention on Climate Change - Adaptation",
        "Aid Targeting the Objectives of the Convention to Combat Desertification",
        "Reproductive, Maternal, Newborn and Child Health (RMNCH)",
        "Disaster Risk Reduction(DRR)",
        "Disability",
        "Nutrition",
    ),
    "PolicyMarkerVocabulary": {"1": "OECD DAC CRS", "99": "Reporting Organisation"},
    "PolicySignificance": _numbered(
        "not targeted",
        "significant objective",
        "principal objective",
        "principal objective AND in support of an action programme",
        "Explicit primary objective",
        start=0,
    ),
    "RelatedActivityType": _numbered("Parent", "Child", "Sibling", "Co-funded", "Third Party"),
    "ResultType": _numbered("Output", "Outcome", "Impact") | {"9": "Other"},
    "TagVocabulary": _numbered(
        "Agrovoc",
        "UN Sustainable Development Goals (SDG)",
        "UN Sustainable Development Goals (SDG) Targets",
        "Team Europe Initiatives",
        "Global Food and Nutrition Security (GFNS) Preparedness Plan (PP)",
    )
    | {"99": "Reporting Organisation"},
    "TransactionType": _numbered(
        "Incoming Funds",
        "Outgoing Commitment",
        "Disbursement",
        "Expenditure",
        "Interest Payment",
        "Loan Repayment",
        "Reimbursement",
        "Purchase of Equity",
        "Sale of Equity",
        "Credit Guarantee",
        "Incoming Commitment",
        "Outgoing Pledge",
        "Incoming Pledge",
    ),
}

_VERSION_1 = {
    "ActivityDateType": _numbered("start-planned", "start-actual", "end-planned", "end-actual"),
    "ActivityStatus": {"1": "Pipeline", "3": "Completion", "4": "Post-completion"},
    "OrganisationType": {"21": "INGO"},
    "TransactionType": _numbered("IF", "C|Commitment", "D", "E", "IR|Interest Repayment", "LR", "R", "QP", "QS", "CG"),
    "Vocabulary": _numbered("DAC|OECD-DAC", "DAC-3", "COFOG", "NACE", "NTEE", "ADT") | {"98": "RO2", "99": "RO"},
}


def spelling_key(text: str) -> str:
    """The text's letters and digits in lower case, by which two spellings are compared."""
    return "".join(filter(str.isalnum, text.casefold()))


# By list, the 2.03 code behind each 1.x code and each name.
SPELLINGS = {
    name: {
        spelling_key(spelling): code
        for source in (CLOSED_LISTS, _VERSION_1)
        for code, spellings in source.get(name, {}).items()
        for spelling in spellings.split("|")
    }
    for name in CLOSED_LISTS | _VERSION_1
}
