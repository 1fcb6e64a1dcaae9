import pytest

from direct_indexing.money.doubts import doubt_about


@pytest.mark.parametrize(
    ("sums", "is_doubtful"),
    [
        ({"expenditure": 1_064_489_519, "budget": 769_238}, True),
        ({"disbursement": 6e6, "expenditure": 6e6, "planned_disbursement": 1e5}, True),
        ({"disbursement": 10e6, "budget": 1}, False),
        ({"disbursement": 20e6, "budget": 2e5}, False),
        ({"disbursement": 20e6, "budget": 1.5e5, "outgoing_commitment": 1.5e5}, True),
        ({"disbursement": 20e6, "budget": 1, "outgoing_commitment": 1e6}, False),
        ({"disbursement": 20e6, "budget": 1, "incoming_commitment": 1e6}, False),
        ({"disbursement": 20e6}, False),
        ({"disbursement": 20e6, "budget": 0}, False),
    ],
)
def test_spending_is_doubtful_when_it_is_large_and_far_above_the_largest_plan(sums, is_doubtful):
    activity = {f"activity_aggregation_{category}_value_usd": total for category, total in sums.items()}
    assert (doubt_about(activity) is not None) == is_doubtful
