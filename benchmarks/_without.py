"""Runs a command with part of the arithmetic switched off, to show what that part costs: `<part> <command> ...`."""

import sys
from typing import Any
from unittest.mock import patch

import django

from direct_indexing.money.classification import Classification
from iaticloud.cli import main


class _NoSplitter:
    unsplit = 0

    def __init__(self, activity: Any, *arguments: Any, codelists: Any) -> None:
        self.classification = Classification(activity, codelists)
        self.findings = self.rows = lambda *arguments: ()


def _no_money(self: Any, kind: str, record: Any, family: Any, exchange: Any, codelists: Any) -> None:
    self.findings, self.rate_tokens, self.exchange, self._family = [], "", exchange, family
    self.splitter = _NoSplitter(record, codelists=codelists) if kind == "activity" else None


if __name__ == "__main__":
    django.setup()
    part = sys.argv.pop(1)
    patch("direct_indexing.money.splitting.Splitter", _NoSplitter).start()
    patch("direct_indexing.ledger.family.reachable", lambda *arguments: set()).start()
    patch("direct_indexing.documents.building.stand_in_names", lambda record: []).start()
    patch("direct_indexing.documents.flow_tables.Collector.add_activity", lambda *arguments: None).start()
    if part == "money":
        patch("direct_indexing.money.accounts.Accounts.__init__", _no_money).start()
        patch("direct_indexing.ledger.family._links_below", lambda identities: []).start()
    main()
