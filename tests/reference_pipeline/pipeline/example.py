from harness import ROOT

CATALOGUE = ROOT / "examples/references/catalogue.jsonl"
SOURCE = ROOT / "examples/references/2024JInvA..25....1E.raw"
CITING = "2024JInvA..25....1E"
# What each reference of the source cites, in order.
CITED = [
    "2011JInvA..12..101A",
    "2009ExPhR..44.3021C",
    "2020ExPhR..55...88D",
    "1998sims.book.....H",
    None,
    "2014JInvA..15..233O",
    "2014JInvA..15..251O",
    "2013PhDT.......901P",
    "2018JInvA..19L...7V",
    "2016ExCoS.301...45M",
    "2022arXiv220399003F",
]
