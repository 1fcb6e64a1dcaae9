"""The SDMX API reports by country. One country stands for each currency, in the months when it used that currency."""

from functools import cache

import pycountry

# Currencies whose code begins with their country's two letters, as ISO 4217 intends.
_NATIONAL = """
    AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY
    COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB FJD GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR
    IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU
    MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR
    SDG SEK SGD SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VND VUV WST YER
    ZAR ZMW
""".split()
# By last month. Whatever the country reports later is in another currency.
_REPLACED = {
    "1998-12": "ATS BEF DEM ESP FIM FRF IEP ITL LUF NLG PTE",
    "2000-12": "GRD",
    "2006-12": "SIT",
    "2007-12": "CYP MTL",
    "2008-12": "SKK",
    "2010-12": "EEK",
    "2013-12": "LVL",
    "2014-12": "LTL",
    "2018-07": "VEF",
    "2022-12": "HRK",
    "2025-12": "BGN",
}
_FIRST, _LAST = "0001-01", "9999-12"
# Shared currencies, states that are gone, and Zimbabwe, whose history is not restated in today's unit.
_OTHERS = {
    "G163": ("EUR", "1999-01", _LAST),
    "CMR": ("XAF", _FIRST, _LAST),
    "SEN": ("XOF", _FIRST, _LAST),
    "ATG": ("XCD", _FIRST, _LAST),
    "PYF": ("XPF", _FIRST, _LAST),
    "CWX": ("ANG", _FIRST, _LAST),
    "CUW": ("XCG", _FIRST, _LAST),
    "DDR": ("DDM", _FIRST, _LAST),
    "SUN": ("SUR", _FIRST, _LAST),
    "YUG": ("YUN", _FIRST, _LAST),
    "ZWE": ("ZWG", "2024-04", _LAST),
}


@cache
def _spans() -> dict[str, tuple[str, str, str]]:
    last_months = dict.fromkeys(_NATIONAL, _LAST) | {
        code: last for last, codes in _REPLACED.items() for code in codes.split()
    }
    areas = {country.alpha_2: country.alpha_3 for country in pycountry.countries}
    return {areas[code[:2]]: (code, _FIRST, last) for code, last in last_months.items()} | _OTHERS


def currency_of(area: str, month: str) -> str | None:
    """Return the currency that this country stands for in this month, or None."""
    currency, first, last = _spans().get(area, (None, _FIRST, _LAST))
    return currency if first <= month <= last else None
