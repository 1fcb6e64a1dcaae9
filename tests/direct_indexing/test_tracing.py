"""Money that one activity passes to another counts once."""

import io
import random
from math import fsum

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from direct_indexing.jobs.recovery import prepare_totals
from direct_indexing.ledger import flow_files
from direct_indexing.models import FlowFile, OrganisationDecision
from direct_indexing.money.tracing import passed_on
from direct_indexing.verifying import verify
from iaticloud.errors import IndexChanging
from tests.direct_indexing.support import activity, grouped, iati, index_paths, totals, transaction, write


def of(identifier, *parts, country="KE", title="Wells"):
    """An activity of the publisher that its identifier starts with."""
    body = f'<recipient-country code="{country}"/>{"".join(parts)}'
    publisher = identifier.rpartition("-")[0]
    return activity(identifier, body, title, f'ref="{publisher}"').replace("Test agency", f"Agency {publisher}")


def pays(value, receiver, kind=3, day="2020-03-15", named=True):
    link = f' receiver-activity-id="{receiver}"' if named else ""
    return transaction(value, kind, day, body=f'<receiver-org ref="{receiver.rpartition("-")[0]}"{link}/>')


def gets(value, payer):
    return transaction(
        value, 1, body=f'<provider-org ref="{payer.rpartition("-")[0]}" provider-activity-id="{payer}"/>'
    )


def spends(value, day="2020-03-15"):
    return transaction(value, 4, day)


def takes_part(reference, role):
    return f'<participating-org ref="{reference}" role="{role}"><narrative>Body {reference}</narrative></participating-org>'


DIFFERENCES = "iati differences in the files of totals"
CASES = {
    "chain": [
        of("XM-A-1", takes_part("XM-TREASURY", 1), pays(100, "XM-B-1", day="2019-05-01"), pays(500, "XM-B-1", kind=2)),
        of("XM-B-1", gets(100, "XM-A-1"), pays(80, "XM-C-1", named=False), pays(90, "XM-C-1", kind=2), spends(10)),
        of("XM-C-1", gets(80, "XM-B-1"), takes_part("XM-BUILDER", 4), spends(50), country="UG"),
    ],
    "shared": [of("XM-D-1", pays(300, "XM-F-1")), of("XM-E-1", pays(100, "xm-f-1")), of("XM-F-1", spends(200))],
    "ring": [of("XM-G-1", pays(100, "XM-H-1")), of("XM-H-1", pays(100, "XM-I-1")), of("XM-I-1", pays(100, "XM-G-1"))],
    "refunded": [
        of("XM-X-1", pays(100, "XM-Y-1")),
        of("XM-Y-1", pays(100, "XM-Z-1"), spends(50)),
        of("XM-Z-1", pays(50, "XM-Y-1"), spends(50)),
    ],
    "returned": [of("XM-V-1", pays(100, "XM-W-1")), of("XM-W-1", pays(99, "XM-V-1"), spends(1))],
    "internal": [of("XM-J-1", pays(60, "XM-J-2"), pays(7, "XM-J-1")), of("XM-J-2", spends(60))],
    "untraced": [of("XM-K-1", pays(40, "XM-L-1", named=False), pays(5, "XM-NOBODY-1")), of("XM-L-1", spends(40))],
    "claimed": [
        of("XM-M-1", pays(100, "XM-N-1", named=False)),
        of("XM-N-1", gets(75, "XM-M-1"), spends(70)),
        of("XM-N-2", gets(25, "XM-M-1"), spends(90)),
        of("XM-O-1", gets(9, "XM-M-1"), spends(9)),
    ],
}


class TestWorkedCases:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def cases(cls, reset, tmp_path_factory):
        reset()
        files = {
            f"p/{name}{place}": iati(each.replace("Wells", name))
            for name, activities in CASES.items()
            for place, each in enumerate(activities)
        }
        index_paths(*write(tmp_path_factory.mktemp("cases"), files))

    @pytest.mark.parametrize(
        ("question", "total", "passed"),
        [
            ({"q": "chain"}, 100, 140),
            ({"q": "chain", "net": "false"}, 240, 0),
            ({"q": "chain", "type": "2"}, 500, 90),
            ({"q": "chain", "type": "3"}, 100, 80),
            ({"q": "chain", "year": "2019"}, 10, 90),
            ({"q": "chain", "country": "KE"}, 100, 90),
            ({"reporting_org": "XM-A"}, 100, 0),
            ({"q": "shared"}, 400, 200),
            ({"reporting_org": "XM-E,XM-F"}, 250, 50),
            ({"q": "ring"}, 100, 200),
            ({"q": "refunded"}, 100, 250),
            ({"q": "returned"}, 100, 100),
            ({"reporting_org": "XM-J"}, 67, 60),
            ({"q": "untraced"}, 85, 0),
            ({"q": "claimed"}, 174, 95),
        ],
    )
    def test_what_comes_off(self, question, total, passed):
        reply = totals(**question)
        assert (reply["total"], reply["passed_on"]) == pytest.approx((total, passed))

    def test_what_was_paid_to_another_publisher_without_a_link_is_said(self):
        assert totals()["untraced"] == totals(q="untraced")["untraced"] == 40

    def test_organisations_rows_say_what_was_paid(self):
        rows = grouped("reporting_org", q="chain OR internal")
        assert list(rows.items()) == [("XM-A", 100), ("XM-B", 90), ("XM-C", 50), ("XM-J", 67), ("passed_on", -140)]
        assert grouped("country", q="chain") == {"KE": 50, "UG": 50}

    def test_the_last_row_is_in_a_download_too(self, client):
        text = client.get("/api/v2/totals?q=chain&group_by=year,receiver_org&wt=csv").getvalue().decode()
        assert text.splitlines()[-1].startswith("passed_on,passed_on,")
        assert text.splitlines()[-1].endswith(",-140,USD,spending,net")

    def test_the_funder_is_followed_up_to_the_first(self):
        [row] = totals(q="chain", group_by="funder")["rows"]
        assert row == {"funder": "XM-TREASURY", "funder_name": "Body XM-TREASURY", "value": 100}
        assert totals(funder="xm-treasury")["total"] == 100
        assert grouped("funder", q="shared") == {"XM-D": 150, "XM-E": 50, "XM-F": 200}

    def test_the_implementer_is_the_receiver_or_the_only_one_named_or_the_spender(self):
        assert grouped("implementer", q="chain") == {"XM-B": 20, "XM-BUILDER": 50, "XM-C": 30}


def test_a_source_that_is_named_only_by_its_activity_is_followed_up(index):
    receipt = transaction(100, 1, body='<provider-org provider-activity-id="XM-A-1"/>')
    index({"p/d": iati(of("XM-A-1", pays(100, "XM-B-1")), of("XM-B-1", receipt, spends(80)))})
    assert grouped("funder") == {"XM-A": 100}


def test_the_chain_shares_a_payment_as_totals_do_when_no_receipt_is_reported(index, client):
    promise = transaction(5, 11, body='<provider-org ref="XM-A" provider-activity-id="XM-A-1"/>')
    receivers = [of("XM-B-1", promise, spends(90)), of("XM-B-2", promise, spends(10))]
    index({"p/d": iati(of("XM-A-1", pays(100, "XM-B-1", named=False)), *receivers)})
    links = client.get("/api/v2/chain?id=XM-A-1").json()["links"]
    assert {link["to"]: link["payer_reports"]["paid"] for link in links} == {"XM-B-1": 90, "XM-B-2": 10}
    assert totals()["passed_on"] == pytest.approx(100)


def test_a_chain_stops_at_an_organisation_that_is_named_as_an_activity(index, client):
    grant = transaction(100, 3, body='<receiver-org receiver-activity-id="XM-B"/>')
    own_funds = transaction(7, 1, body='<provider-org provider-activity-id="XM-B"/>')
    index({"p/d": iati(of("XM-A-1", grant), of("XM-B-1", own_funds))})
    for start in ("XM-A-1", "XM-B-1"):
        nodes = client.get("/api/v2/chain", {"id": start}).json()["nodes"]
        assert {node["id"]: node["kind"] for node in nodes} == {start: "activity", "XM-B": "missing"}


@pytest.mark.parametrize("filler", ["N/A", "0-0", ";", "300901"])
def test_a_chain_stops_at_what_is_no_identifier(index, client, filler):
    index(
        {
            "p/d": iati(
                of("XM-A-1", pays(1, filler), pays(2, "XM-GONE-1")),
                of("XM-B-1", gets(1, filler)),
                of("XM-C-1", gets(2, "XM-GONE-1")),
            )
        }
    )
    nodes = client.get("/api/v2/chain?id=XM-A-1").json()["nodes"]
    assert {node["id"] for node in nodes} == {"XM-A-1", filler, "XM-GONE-1", "XM-C-1"}


def test_a_payment_to_a_missing_activity_goes_only_to_a_claimant_that_the_payer_does_not_name(index, client):
    payer = of("XM-A-1", pays(100, "XM-B-1"), pays(50, "XM-B-GONE"), pays(7, "XM-C-MISTYPED"))
    index({"p/d": iati(payer, *(of(name, gets(5, "XM-A-1"), spends(500)) for name in ("XM-B-1", "XM-C-1")))})
    assert (totals()["passed_on"], totals()["untraced"]) == (107, 50)
    links = client.get("/api/v2/chain?id=XM-A-1").json()["links"]
    assert {link["to"]: link["traced_to"] for link in links if "traced_to" in link} == {"XM-C-MISTYPED": ["XM-C-1"]}
    assert b"Totals trace this money to XM-C-1, which names the payer." in client.get("/activity/XM-A-1").content


def test_a_secondary_reporters_claim_takes_no_share_in_the_chain_or_in_totals(index, client):
    first, second = (of(name, gets(50, "XM-A-1"), spends(100)) for name in ("XM-B-1", "XM-B-2"))
    second = second.replace('<reporting-org ref="XM-B"', '<reporting-org secondary-reporter="1" ref="XM-B"')
    index({"p/d": iati(of("XM-A-1", pays(100, "XM-B-1", named=False)), first, second)})
    to_first, to_second = client.get("/api/v2/chain?id=XM-A-1").json()["links"]
    assert (to_first["payer_reports"]["paid"], to_second["payer_reports"]) == (100, None)
    assert totals()["passed_on"] == 100


def test_refunds_lessen_a_link_and_never_reverse_it(index):
    refunded = [of("XM-A-1", pays(100, "XM-B-1"), pays(-30, "XM-B-1")), of("XM-B-1", spends(90))]
    only_refund = [of("XM-C-1", pays(-20, "XM-D-1")), of("XM-D-1", spends(50))]
    recovered = [of("XM-E-1", pays(40, "XM-F-1")), of("XM-F-1", spends(-5))]
    index({"p/d": iati(*refunded, *only_refund, *recovered)})
    assert (totals()["total"], totals()["passed_on"]) == pytest.approx((155, 70))


def test_only_the_copy_that_counts_receives(index):
    index({"p/d": iati(of("XM-A-1", pays(100, "XM-B-1")), of("XM-B-1", spends(60)))})
    index({"q/d": iati(of("XM-B-1", spends(60)), of("XM-A-1", pays(100, "XM-B-1")))})
    assert (totals()["total"], totals()["passed_on"]) == pytest.approx((100, 60))


def test_an_operators_merge_traces_a_payment_and_deleting_it_undoes_that(index):
    index({"p/d": iati(of("XM-A-1", pays(100, "XM-OLD-1", named=False)), of("XM-B-1", gets(9, "XM-A-1"), spends(60)))})
    decision = OrganisationDecision.objects.create(key="XM-OLD", into="XM-B")
    assert (totals()["passed_on"], grouped("implementer")) == (60, {"XM-B": 100})
    decision.delete()
    assert totals()["passed_on"] == 0


def test_links_follow_updates(index):
    index({"p/payer": iati(of("XM-A-1", pays(100, "XM-B-1")))})
    assert totals()["passed_on"] == 0
    index({"q/receiver": iati(of("XM-B-1", spends(30)))})
    assert totals()["passed_on"] == 30
    index({"q/receiver": iati(of("XM-B-2", spends(30)))})
    assert (totals()["total"], totals()["passed_on"]) == (130, 0)


def test_rows_add_up_on_a_random_graph_in_any_order_of_indexing(index, reset):
    chance = random.Random(17)
    names = [f"XM-P{chance.randrange(8)}-{number}" for number in range(60)]

    def random_activity(name):
        paid = [pays(chance.randint(1, 99), chance.choice(names), named=chance.random() < 0.7) for _ in range(2)]
        received = gets(chance.randint(1, 99), chance.choice(names))
        return of(name, *paid, received, spends(chance.randint(0, 99)), country=chance.choice(["KE", "UG"]))

    first, second = (iati(*map(random_activity, half)) for half in (names[:30], names[30:]))
    answers = []
    for order in ([{"p/a": first}, {"p/b": second}], [{"q/c": second}, {"q/d": first}]):
        reset()
        for files in order:
            index(files)
        answers.append({})
        for filters in ({}, {"country": "KE"}):
            reply = totals(**filters)
            assert reply["passed_on"] > 0
            assert reply["total"] + reply["passed_on"] == pytest.approx(totals(net="false", **filters)["total"])
            for groups in ("country", "reporting_org", "year,receiver_org", "provider_org", "funder", "implementer"):
                rows = grouped(groups, **filters)
                assert fsum(rows.values()) == pytest.approx(reply["total"])
                answers[-1] |= {(groups, *filters, code): value for code, value in rows.items()}
    assert answers[0] == pytest.approx(answers[1])


NODES = st.sampled_from("ABCDEF")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(st.tuples(NODES, NODES), st.integers(1, 100), min_size=1), st.randoms(use_true_random=False))
def test_no_graph_cancels_its_money_or_depends_on_its_order(paid, chance):
    spent = {node: sum(amount for (payer, _), amount in paid.items() if payer == node) for node in "ABCDEF"}
    passed = passed_on(paid, spent)
    assert all(0 <= amount <= paid[pair] for pair, amount in passed.items())
    assert fsum(paid.values()) - fsum(passed.values()) >= max(paid.values()) - 1e-9
    assert passed_on(dict(chance.sample(list(paid.items()), len(paid))), spent) == passed


def test_missing_files_are_made_again_from_the_ledger(index):
    index({"p/d": iati(*CASES["chain"])})
    FlowFile.objects.all().delete()
    with pytest.raises(IndexChanging):
        totals()
    prepare_totals()
    assert totals()["total"] == 100
    assert DIFFERENCES not in verify(fix=False)


def test_files_whose_rows_are_set_apart_give_the_same_totals(index, monkeypatch):
    monkeypatch.setattr(flow_files, "ROWS_SET_APART", 2)
    without_rate = transaction(9, currency="XTS")
    index({"p/d": iati(*CASES["chain"], of("XM-Z-1", transaction(7, "") + without_rate))})
    [file] = FlowFile.objects.filter(table="flows")
    assert parquet.ParquetFile(io.BytesIO(file.content)).num_row_groups == 6
    assert totals()["left_out"]["unconverted"] == [{"currency": "XTS", "values": 1, "amount": 9}]
    assert (totals()["total"], totals()["left_out"]["without_type"]) == (100, 7)
    assert DIFFERENCES not in verify(fix=False)


def test_verify_finds_and_mends_a_damaged_file(index):
    index({"p/d": iati(*CASES["chain"])})
    FlowFile.objects.filter(table="flows").update(content=b"damaged")
    assert verify(fix=True)[DIFFERENCES] == 1
    assert DIFFERENCES not in verify(fix=False)
    call_command("totals", stdout=(printed := io.StringIO()))
    assert "Total: 100.00 USD" in printed.getvalue()
