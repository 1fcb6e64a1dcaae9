"""The series that serves until one is stored.

Source: World Bank, World Development Indicators, "Inflation, GDP deflator (annual %)" (NY.GDP.DEFL.KD.ZG) for the
United States, as of July 2025, under CC BY 4.0. The yearly changes are chained here into an index with 2015 = 100.
"""

from legacy_currency_convert.prices.series import Deflator

# fmt: off
BUILT_IN = Deflator(
    first_year=1960,
    indexes=(
        15.7958, 16.0091, 16.2083, 16.3847, 16.6311, 16.9504, 17.4418, 17.9914, 18.7771, 19.7082,  # 1960
        20.7454, 21.7971, 22.7401, 23.9863, 26.1447, 28.5664, 30.1386, 32.0112, 34.2628, 37.1055,  # 1970
        40.4573, 44.2855, 47.0216, 48.8634, 50.6263, 52.2274, 53.2792, 54.5991, 56.5251, 58.7413,  # 1980
        60.9402, 63.0011, 64.4368, 65.9641, 67.3726, 68.7852, 70.0445, 71.2524, 72.0532, 73.0728,  # 1990
        74.728, 76.4107, 77.5981, 79.1301, 81.258, 83.8058, 86.3902, 88.7308, 90.4404, 90.9982,  # 2000
        92.1041, 94.0043, 95.7548, 97.3844, 99.0805, 100.0, 100.9503, 102.7581, 105.1122, 106.8471,  # 2010
        108.2669, 113.2103, 121.2816, 125.6458,  # 2020
    ),
)
# fmt: on
