"""Clean files, with room for a fault."""

KENYA, EDUCATION = '<recipient-country code="KE"/>', '<sector code="11110"/>'
START = '<activity-date type="1" iso-date="2020-01-01"/>'


def activity(later="", *, identifier="XM-DAC-1-A", ref="XM-DAC-1", dates=START, place=KENYA, sector=EDUCATION):
    return f"""<iati-activity xml:lang="en" default-currency="USD">
<iati-identifier>{identifier}</iati-identifier>
<reporting-org ref="{ref}" type="10"><narrative>Agency</narrative></reporting-org>
<title><narrative>Wells</narrative></title>
<description><narrative>Deep ones</narrative></description>
<participating-org ref="XM-DAC-9" role="1"/>
<activity-status code="2"/>
{dates}
{place}
{sector}
{later}
</iati-activity>
"""


def activities(*records, version="2.03"):
    return f'<iati-activities version="{version}">\n{"".join(records)}</iati-activities>'


def organisations(later="", ref="XM-DAC-1"):
    return f"""<iati-organisations version="2.03"><iati-organisation xml:lang="en" default-currency="USD">
<organisation-identifier>{ref}</organisation-identifier><name><narrative>Agency</narrative></name>
<reporting-org ref="{ref}" type="10"><narrative>Agency</narrative></reporting-org>
{later}</iati-organisation></iati-organisations>"""


def value(day="2020-01-01"):
    return f'<value value-date="{day}">5</value>'


def transaction(later="", day="2020-01-01", valued="2020-01-01"):
    kind = '<transaction-type code="3"/>'
    return f'<transaction>{kind}<transaction-date iso-date="{day}"/>{value(valued)}{later}</transaction>'


def period(start="2020-01-01", end="2020-12-31"):
    return f'<period-start iso-date="{start}"/><period-end iso-date="{end}"/>'


def shared_among(tag, *percentages, code, vocabulary=None):
    """An element for each percentage. None leaves the percentage out."""
    stated = f' vocabulary="{vocabulary}"' if vocabulary else ""
    shares = ("" if percentage is None else f' percentage="{percentage}"' for percentage in percentages)
    return "".join(f'<{tag} code="{code}"{stated}{share}/>' for share in shares)


def ids(report):
    """The findings' ids, with a plus after each extra."""
    return " ".join(sorted(finding.id + ("+" if finding.extra else "") for finding in report.findings))
