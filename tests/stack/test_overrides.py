from direct_indexing.models import Dataset, Publisher


def test_several_overrides_are_cleared_at_once(operator, queued):
    publisher = Publisher.objects.create(name="p")
    overrides = {"a": "https://staging.example/a", "b": "https://staging.example/b", "c": "", "d": "https://d.example"}
    first, second, plain, _ = (
        Dataset.objects.create(uid=name, name=name, publisher=publisher, override_url=url).pk
        for name, url in overrides.items()
    )
    chosen = {"action": "clear_overrides", "_selected_action": [first, second, plain]}
    operator.post("/admin/direct_indexing/dataset/?has=override", chosen)
    assert list(Dataset.objects.exclude(override_url="").values_list("name", flat=True)) == ["d"]
    assert queued() == [("control", "direct_indexing.tasks.reindex_datasets", {"datasets": [first, second]})]
