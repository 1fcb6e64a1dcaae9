"""The files of totals come out the same, however their rows are divided into blocks and steps."""

from direct_indexing.documents import flow_tables
from direct_indexing.ledger import flow_files
from direct_indexing.models import FlowFile
from iaticloud.runs.batching import by_size
from tests.direct_indexing.support import activity, budget, grouped, iati, transaction


def test_a_batch_ends_at_its_size_or_its_count():
    sized = zip("abcdef", (9, 1, 1, 1, 2, 3), strict=True)
    assert list(by_size(sized, enough=6, most_items=3)) == [(["a"], 9), (["b", "c", "d"], 3), (["e", "f"], 5)]
    assert list(by_size([], enough=6, most_items=3)) == []


def test_small_blocks_and_repeated_steps_count_each_row_once(index, monkeypatch):
    merge, steps = flow_files.merge, []
    monkeypatch.setattr(flow_tables, "_BLOCK_BYTES", 1)
    monkeypatch.setattr(flow_files, "ROWS_IN_A_MERGE", 1)
    monkeypatch.setattr(flow_files, "merge", lambda step: steps.append([merge(step), merge(step)]))
    files = {f"p/{name}": iati(activity(name, budget(8) + transaction(1) + transaction(2))) for name in "abc"}
    index(files)
    assert len(steps) == FlowFile.objects.values("shard").distinct().count() > 1
    index({"p/a": iati(activity("a", transaction(10, day="2019-01-01")))})
    assert grouped("year") == {2019: 10, 2020: 6}
