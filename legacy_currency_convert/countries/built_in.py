"""Each country's currency and the first day of its fiscal year, until an operator edits them.

The days are those of the CIA World Factbook (public domain), as collected in markbrough/country-fiscal-years in October
2019. The currencies follow codeforIATI/imf-exchangerates (MIT licence) of November 2025, with these changes: Haiti,
Lesotho, Namibia and Panama have their own currency rather than the foreign one that also circulates; Uruguay and
Venezuela have the one that budgets are written in (UYU, VES); and Bulgaria has had the euro since 2026.
"""

STARTS_RECORDED_IN = 2019

# These are believed to have changed their fiscal year, or to have been recorded wrongly.
DOUBTFUL_STARTS = frozenset("BI CM LA MM MW QA RW WS".split())

# By month and day.
_COUNTRIES_BY_FIRST_DAY = {
    (1, 1): (
        "AD AE AL AM AO AR AT AW AZ BA BE BF BG BH BI BJ BO BR BY CD CF CG CH CI CL CN CO CR CU CV CY CZ DE DJ DK "
        "DO DZ EC EE EH ER ES FI FJ FO FR GA GD GE GG GH GL GM GN GQ GR GT GW GY HN HR HU ID IE IL IQ IS IT JO KG "
        "KH KM KN KP KR KZ LB LI LK LR LT LU LV LY MA MC MD ME MG MK ML MN MO MR MT MV MX MY MZ NC NE NG NI NL NO "
        "OM PA PE PF PG PH PL PM PS PT PY RO RU RW SA SB SC SD SE SI SK SL SM SN SR ST SV SY TC TD TG TJ TL TM TN "
        "TR TV TW UA UY UZ VA VC VE VN VU WF YE ZM ZW"
    ),
    (3, 21): "IR",
    (4, 1): "AG AI BB BM BN BW BZ CA CK FK HK IM IN JE JM JP KW KY LC LS MM MS NA NU NZ PN QA SG SH SZ TK VG ZA",
    (4, 6): "GB",
    (6, 1): "WS",
    (7, 1): "AU BD BS BT CC CM CX DM EG GI KE MU MW NF NR PK PR TO TZ UG",
    (7, 8): "ET",
    (7, 16): "NP",
    (10, 1): "AS FM GU HT LA MH MP PW TH TT US VI",
    (12, 21): "AF",
}

# Each of these is used by one country, whose code is its first two letters.
_NATIONAL_CURRENCIES = (
    "AED AFN ALL AMD AOA ARS AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CLP CNY COP "
    "CRC CUP CVE CZK DJF DOP DZD EGP ERN ETB FJD FKP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD "
    "IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MDL MGA MKD MMK MNT MOP MRU "
    "MUR MVR MWK MXN MYR MZN NAD NGN NIO NPR OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG "
    "SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX UYU UZS VES VND VUV WST "
    "YER ZAR ZMW ZWG"
)

_COUNTRIES_BY_SHARED_CURRENCY = {
    "AUD": "AU CC CX HM KI NF NR TV",
    "CHF": "CH LI",
    "DKK": "DK FO GL",
    "EUR": (
        "AD AT AX BE BG BL CY DE EE ES FI FR GF GP GR HR IE IT LT LU LV MC ME MF MQ MT NL PM PT RE SI SK SM TF VA XK YT"
    ),
    "GBP": "GB GG IM JE",
    "MAD": "EH MA",
    "NOK": "BV NO SJ",
    "NZD": "CK NU NZ PN TK",
    "USD": "AS BQ EC FM GU IO MH MP PR PW SV TC TL UM US VG VI",
    "XAF": "CF CG CM GA GQ TD",
    "XCD": "AG AI DM GD KN LC MS VC",
    "XCG": "CW SX",
    "XOF": "BF BJ CI GW ML NE SN TG",
    "XPF": "NC PF WF",
}

FIRST_DAYS = {country: day for day, countries in _COUNTRIES_BY_FIRST_DAY.items() for country in countries.split()}

CURRENCIES = {currency[:2]: currency for currency in _NATIONAL_CURRENCIES.split()} | {
    country: currency for currency, countries in _COUNTRIES_BY_SHARED_CURRENCY.items() for country in countries.split()
}
