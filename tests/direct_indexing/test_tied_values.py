import pytest

from iaticloud.errors import Refused
from tests.direct_indexing.support import activity, iati, identifiers, index_paths, totals, transaction, values, write

pytestmark = pytest.mark.usefixtures("indexed")

AWKWARD = 'É/1 |"{x}$" (a)*\\'


def organisation(ref, role, kind):
    return f"<participating-org ref='{ref}' role='{role}' type='{kind}'/>"


def sector(code, vocabulary):
    return f'<sector code="{code}" vocabulary="{vocabulary}"/>'


@pytest.fixture(scope="module")
def indexed(reset, tmp_path_factory):
    reset()
    granted = organisation("XM-GOV", 1, 10) + organisation("XM-NGO", 4, 21) + '<sector code="12220"/>' + sector("A", 99)
    hired = organisation("XM-NGO", 1, 21) + organisation("XM-GOV", 4, 10) + sector(12220, 99) + sector(14030, 1)
    paid = transaction(100, body=sector(12220, 1) + sector("A", 99)) + transaction(200, body=sector(12220, 99))
    content = iati(
        activity("GRANTED", granted + transaction(1)),
        activity("HIRED", hired + transaction(10)),
        activity("PAID", organisation(AWKWARD, 2, 10) + '<participating-org role="4"/>' + paid),
    )
    index_paths(*write(tmp_path_factory.mktemp("tied"), {"agency/main": content}))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("participating_org_role:4 AND participating_org_type:21", "GRANTED HIRED"),
        ("participating_org:(role:4 AND type:21)", "GRANTED"),
        ("participating_org:(ref:xm-gov role:1)", "GRANTED"),
        ('participating-org:(participating-org.ref:"XM-GOV" AND participating_org_role:4)', "HIRED"),
        ('participating_org:(ref:" XM - GOV" role:1)', "GRANTED"),
        ("participating_org:(role:(2 4) type:10)", "HIRED PAID"),
        ("participating_org:(role:1 AND type:21 OR role:2 AND type:10)", "HIRED PAID"),
        ("participating_org:(role:4 -type:21)", "HIRED PAID"),
        ("participating_org:(role:4 -ref:*)", "PAID"),
        ("participating_org:(role:1 ref:XM-N?*)", "HIRED"),
        ("participating_org:(role:1 ref:XM)", ""),
        ("participating_org:(type:1)", ""),
        ("-participating_org:(role:4 type:21)", "HIRED PAID"),
        (r'participating_org:(role:2 ref:"é/1 |\"{x}$\" (a)*\\")', "PAID"),
        ("sector:(vocabulary:1 code:12220)", "GRANTED"),
        ("sector:(vocabulary:1 code:12220) OR transaction_sector:(vocabulary:1 code:122*)", "GRANTED PAID"),
        ("transaction.sector:(vocabulary:1 code:A)", ""),
    ],
)
def test_conditions_hold_for_one_element(query, found):
    assert identifiers(query) == identifiers(fq=query) == found.split()


def test_rows_are_selected_by_their_own_elements_or_their_activitys():
    assert values("transaction", "transaction_value", "transaction_sector:(vocabulary:1 code:12220)") == [100]
    assert values("transaction", "transaction_value", "participating_org:(role:4 type:21)") == [1]


def test_a_total_takes_tied_values():
    assert totals(q="wells participating_org:(role:1 ref:XM-NGO)")["total"] == 10


def test_the_longest_list_of_values_is_answered():
    references = " ".join(f"GB-CHC-{number**5}-{number}" for number in range(98))
    assert identifiers(f"participating_org:(role:1 ref:({references} XM-GOV))") == ["GRANTED"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("participating_org:(rol:4)", "takes the parts role, type, crs_channel_code, ref, not rol"),
        ("participating_org:(4 type:21)", "takes the parts"),
        ("sector:(code:[1 TO 2])", "no range"),
        (f"sector:(code:({'1 ' * 101}))", "at most 100"),
    ],
)
def test_a_mistake_is_named(query, message):
    with pytest.raises(Refused, match=message):
        identifiers(query)
