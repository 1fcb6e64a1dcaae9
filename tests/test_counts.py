from iaticloud.text.counts import counted


def test_only_one_thing_is_singular():
    assert [counted(count, "dataset") for count in (0, 1, 2000)] == ["0 datasets", "1 dataset", "2,000 datasets"]
    assert [counted(count, "activity", "activities") for count in (1, 2)] == ["1 activity", "2 activities"]
