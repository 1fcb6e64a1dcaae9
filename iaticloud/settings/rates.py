"""Settings of legacy_currency_convert. An empty address switches that source off."""

from iaticloud.settings.parsing import env

IMF_SDMX_URL = env.str(
    "IMF_SDMX_URL", default="https://api.imf.org/external/sdmx/3.0/data/dataflow/IMF.STA/ER/%2B/*.XDC_XDR.PA_RT.M"
)
IMF_SDMX_KEY = env.str("IMF_SDMX_KEY", default="")
IMF_TSV_URL = env.str("IMF_TSV_URL", default="https://www.imf.org/external/np/fin/data/rms_mth.aspx")
IMF_PAUSE_SECONDS = env.float("IMF_PAUSE_SECONDS", default=0.5)
WORLD_BANK_DEFLATOR_URL = env.str(
    "WORLD_BANK_DEFLATOR_URL", default="https://api.worldbank.org/v2/country/US/indicator/NY.GDP.DEFL.KD.ZG"
)
