"""Invented activities, small enough that a test can state the right answer."""

from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape


def days_ago(days):
    return f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d}"


def transaction(kind, day, value, extra="", flag=""):
    return (
        f'<transaction {flag}><transaction-type code="{kind}"/><transaction-date iso-date="{day}"/>'
        f'<value value-date="{day}">{value}</value>{extra}</transaction>'
    )


def activity(identifier, title, description, start, body="", org="XM-A", name="Alpha Aid", updated="2024-01-01"):
    return f"""
    <iati-activity xml:lang="en" default-currency="USD" last-updated-datetime="{updated}T00:00:00Z">
      <iati-identifier>{escape(identifier)}</iati-identifier>
      <reporting-org ref="{org}" type="10"><narrative>{name}</narrative></reporting-org>
      <title><narrative>{escape(title)}</narrative></title>
      <description><narrative>{escape(description)}</narrative></description>
      <activity-status code="2"/><activity-date type="2" iso-date="{start}"/>{body}
    </iati-activity>"""


def file_of(*activities, version="2.03"):
    return f'<iati-activities version="{version}">{"".join(activities)}</iati-activities>'


AWKWARD_TITLE = 'Wells, "phase 2"\nCôte nord'
FORMULA = '=HYPERLINK("x") <x>wells</x> & pumps'
BETA = {"org": "XM-B", "name": "Beta Trust"}

ALPHA = file_of(
    activity(
        "XM-A-1",
        "Data science for water",
        "Boreholes in Turkana",
        "2020-01-15",
        '<participating-org ref="XM-P1" role="1"><narrative>First Partner</narrative></participating-org>'
        '<recipient-country code="KE" percentage="60"/><recipient-country code="UG" percentage="40"/>'
        '<sector code="14030" percentage="70"/><sector vocabulary="99" code="007"/>'
        '<sector code="11220" percentage="30"/>'
        "<location><name><narrative>Lodwar</narrative></name></location>"
        + transaction(3, "2020-03-01", 100)
        + transaction(3, "2021-03-01", 100)
        + transaction(4, "2021-06-01", -25.5),
    ),
    activity(
        "XM-A-1-2",
        "Science needs open and trusted data",
        "Schools for girls",
        "2022-06-01",
        '<participating-org ref="xm-p1" role="2"/><recipient-country code="KE"/><sector code="11220"/>'
        + transaction(3, "2022-07-01", 25_000_000_000_000_000),
    ),
    activity(
        "XM-A-10",
        "Database of clinics",
        FORMULA,
        days_ago(10),
        '<participating-org ref="XM-P10" role="1"/>'
        + transaction(
            2, "2023-01-01", 40, '<sector code="72010"/><recipient-country code="SO"/>', flag='humanitarian="1"'
        ),
    ),
)
TRUST = file_of(
    activity(
        "XM-B-1, Health and Water",
        AWKWARD_TITLE,
        "Date palms",
        days_ago(200),
        '<recipient-region code="298"/>' + transaction(3, "2020-05-05", 7),
        **BETA,
    ),
    # An older copy of Alpha's activity, which loses to it.
    activity(
        "XM-A-1",
        "Hidden copy",
        "Superseded boreholes",
        "2019-01-01",
        '<recipient-country code="TD"/>' + transaction(3, "2019-01-01", 9000),
        updated="2019-01-01",
    ),
)
OLD = file_of(
    '<iati-activity default-currency="USD"><iati-identifier>XM-C-1</iati-identifier>'
    '<reporting-org ref="XM-C" type="21">Gamma</reporting-org><title>Old roads</title></iati-activity>',
    version="1.03",
)
FILES = {"alpha/alpha-activities.xml": ALPHA, "beta/beta-activities.xml": TRUST, "gamma/gamma-old.xml": OLD}
A1, A2, A10, B1, C1 = VISIBLE = ("XM-A-1", "XM-A-1-2", "XM-A-10", "XM-B-1, Health and Water", "XM-C-1")


def write(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
