"""Real services on loopback, for the tests and the benchmarks."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Real data and specifications, kept beside the checkout. Whatever reads it is skipped when it is absent.
SHARED = ROOT.parent / "shared"
RATE_HISTORIES = [
    SHARED / "imf" / "rates" / name for name in ("sdr_monthly_average_1994-2025.csv", "month_end_per_usd_1940-2026.csv")
]
