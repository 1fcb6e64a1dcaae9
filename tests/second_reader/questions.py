"""What the product and the second reader are both asked."""

DIMENSIONS = ("country", "sector", "year", "humanitarian", "reporting_org", "provider_org", "receiver_org")
QUESTIONS = [
    {},
    {"secondary": "true"},
    {"secondary": "true", "duplicates": "all"},
    {"type": "1"},
    {"type": "2"},
    {"type": "11"},
    {"type": "budget"},
    {"type": "budget", "year": "2020"},
    {"type": "budget", "country": "UG", "sector_group": "311"},
    {"country": "NG"},
    {"country": "NG", "secondary": "true"},
    {"country": "MW", "sector": "unspecified"},
    {"country": "KE,UG,TZ", "year": "2018,2019"},
    {"country": "298,998"},
    {"country": "unspecified"},
    {"sector": "12220"},
    {"sector_group": "311"},
    {"humanitarian": "true"},
    {"humanitarian": "false", "year": "2017"},
    {"provider_org": "GB-GOV-1"},
    {"receiver_org": "unspecified"},
    {"type": "1", "receiver_org": "unspecified"},
]
