"""Invented activities with round numbers. In every month, 1 GBP = 1 EUR = 1.25 USD."""

from html import escape

from tests.direct_indexing.support import activity, budget, iati, related, transaction

RATES = "month,currency,sdr_per_unit,problem\n" + "".join(
    f"{year}-03,{currency},{rate},\n"
    for year in (2019, 2020, 2021)
    for currency, rate in (("USD", 0.8), ("EUR", 1), ("GBP", 1))
)
AWKWARD_IDENTIFIERS = ("XM-T/2020//A b/", "XM-T 50% #1? é&x=y", "..", 'XM-T-"q":a\\b')
SCRIPT = "<script>document.title='hacked'</script>"
CHILDREN = 45
PAYMENTS = 50

KENYA = '<recipient-country code="KE"/>'
WELLS = f"""
<description><narrative>Clean water and sanitation for l'école: 1,000 pupils</narrative></description>
<participating-org ref="XM-TREASURY" role="1"><narrative>The Treasury</narrative></participating-org>
<activity-status code="2"/>
<activity-date type="2" iso-date="2019-01-15"/>
<recipient-country code="KE" percentage="60"/><recipient-country code="UG" percentage="40"/>
<location><name><narrative>Nairobi</narrative></name><point><pos>-1.28 36.82</pos></point></location>
<sector code="14030" percentage="75"/><sector code="12220" percentage="25"/>
{budget(3660)}
{transaction(5000, kind=2)}
{transaction(1000, body='<receiver-org ref="XM-N"><narrative>Village trust</narrative></receiver-org>')}
{transaction(800, kind=4, day="2021-03-01", currency="EUR")}
{transaction(77, currency="KPW")}
{transaction(30, kind=6)}
<document-link url="https://example.org/plan.pdf"><title><narrative>The plan</narrative></title></document-link>
<result type="1"><title><narrative>Safe water</narrative></title>
<indicator measure="2"><title><narrative>Wells working</narrative></title><baseline year="2018" value="12"/>
<period><period-start iso-date="2020-01-01"/><period-end iso-date="2020-12-31"/>
<target value="85"/><actual value="71"/></period></indicator></result>
"""
PUMPS = f"""
<activity-status code="4"/>
{transaction(1000, kind=1, body='<provider-org ref="XM-T" provider-activity-id="xm-t-wells"/>')}
{transaction(400, kind=4, body=KENYA + '<sector code="14030"/>')}
{transaction(100, kind=4, day="2019-03-01")}
"""
HOSTILE = f"""
<description><narrative>{escape(SCRIPT)}</narrative></description>
<recipient-region code="298"><narrative>{escape(SCRIPT)}</narrative></recipient-region>
{transaction(-50, body=f"<description><narrative>{escape(SCRIPT)}</narrative></description>")}
<document-link url="javascript:alert(1)"><title><narrative>One</narrative></title></document-link>
<document-link url="data:text/html,x"/><document-link url="//example.org/x"/>
<document-link url="https://example.org/&quot;onmouseover=&quot;x"/>
<result><title><narrative>{escape(SCRIPT)}</narrative></title></result>
"""
NEPAL = '<recipient-country code="NP"/>'

FILES = {
    "agency/main": iati(
        activity("XM-T-WELLS", WELLS, title="Water for schools"),
        activity("XM-T-WELLS-2", KENYA, title="XM-T-WELLS, second phase: XM-T-WELLS again"),
        *(activity(escape(identifier), title="Awkward") for identifier in AWKWARD_IDENTIFIERS),
        activity("XM-T-EVIL", HOSTILE, title=escape(SCRIPT), reporter=f'ref="{escape(SCRIPT)}"'),
        activity("XM-T-BIG", related("XM-T-ABSENT", 2) + "".join(transaction(n, kind=2) for n in range(PAYMENTS))),
        # Every other one has no money.
        *(
            activity(f"XM-T-BIG-{n}", NEPAL + related("XM-T-BIG", 1) + transaction(n) * (n % 2), title=f"Part {n}")
            for n in range(CHILDREN)
        ),
    ),
    "trust/main": iati(activity("XM-N-PUMPS", PUMPS, title="Water pumps", reporter='type="21"')),
    "copier/old": iati(activity("XM-T-WELLS", KENYA + transaction(9000), title="Old water", updated="2015-01-01")),
    "watcher/main": iati(
        activity("XM-W-1", KENYA + transaction(700), title="Water", reporter='ref="XM-W" secondary-reporter="1"')
    ),
}
