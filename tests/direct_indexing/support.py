"""Small invented IATI files, and ways to index and query them in this process."""

import io
from contextlib import contextmanager

from direct_indexing.jobs.job import Job
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.models import Problem
from direct_indexing.reading.files import IatiFile
from direct_indexing.reading.records import read_record
from direct_indexing.sources.arguments import catalogue_of
from direct_indexing.totals.parsing import parse
from direct_indexing.totals.reply import answer
from iaticloud.api.select import public_core, select
from iaticloud.runs.pool import InlinePool
from iaticloud.runs.tracking import tracked

CORES = ("activity", "transaction", "budget", "result", "organisation", "flow")


def activity(identifier, body="", title="Wells", reporter='ref="XM-T" type="10"', updated="2021-01-01", **attributes):
    attributes = {"default-currency": "USD", "xml:lang": "en"} | attributes
    written = " ".join(f'{name}="{value}"' for name, value in attributes.items() if value is not None)
    return f"""<iati-activity {written} last-updated-datetime="{updated}T00:00:00Z">
<iati-identifier>{identifier}</iati-identifier>
<reporting-org {reporter}><narrative>Test agency</narrative></reporting-org>
<title><narrative>{title}</narrative></title>
{body}
</iati-activity>
"""


def money(value, currency=None, day=None):
    attributes = (f' currency="{currency}"' if currency else "") + (f' value-date="{day}"' if day else "")
    return f"<value{attributes}>{value}</value>"


def transaction(value, kind=3, day="2020-03-15", currency=None, body="", value_date=...):
    amount = money(value, currency, day if value_date is ... else value_date)
    return f'<transaction><transaction-type code="{kind}"/><transaction-date iso-date="{day}"/>{amount}{body}</transaction>\n'


def budget(value, start="2020-01-01", end="2020-12-31", kind=1, currency=None):
    period = f'<period-start iso-date="{start}"/><period-end iso-date="{end}"/>'
    return f'<budget type="{kind}">{period}{money(value, currency, "2020-03-01")}</budget>\n'


def related(identifier, kind):
    return f'<related-activity ref="{identifier}" type="{kind}"/>'


def iati(*activities, version="2.03", generated="2021-01-01"):
    stated = f' version="{version}"' if version else ""
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<iati-activities{stated} generated-datetime="{generated}T00:00:00Z">\n'
    return f"{head}{''.join(activities)}</iati-activities>\n".encode()


def read(content):
    """Each record of a file with its findings."""
    file = IatiFile(io.BytesIO(content))
    return [read_record(element, kind, file.version) for kind, element in file]


@contextmanager
def job():
    with tracked("test", LOCK, wait=True) as tracker:
        yield Job(tracker, InlinePool())


def index_paths(*paths):
    with job() as running, catalogue_of(map(str, paths)) as catalogue:
        running.index(catalogue)
        return running.finish() | {"refused": running.refused}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.xml").write_bytes(content)
    return [folder / f"{name}.xml" for name in files]


def search(core, q="*:*", fl="*", **parameters):
    given = {"q": q, "fl": fl, "rows": "5000", "sort": "id asc", **parameters}
    return select(public_core(core), list(given.items()))["response"]["docs"]


def one(core, q="*:*", fl="*", **parameters):
    [document] = search(core, q, fl, **parameters)
    return document


def values(core, name, q="*:*", **parameters):
    return [document.get(name) for document in search(core, q, name, **parameters)]


def identifiers(q="*:*", core="activity", **parameters):
    return sorted(values(core, "iati_identifier", q, **parameters))


def totals(**parameters):
    return answer(parse(parameters.items()))


def grouped(group_by, **parameters):
    names = group_by.split(",")
    rows = totals(group_by=group_by, **parameters)["rows"]
    return {(tuple(row[name] for name in names) if names[1:] else row[group_by]): row["value"] for row in rows}


def problems(**conditions):
    return list(Problem.objects.filter(**conditions).order_by("line", "id").values_list("kind", "field", "text"))


def snapshot(solr, cores=CORES):
    """Every document as Solr holds it, apart from the load stamps."""
    return {
        core: [
            {name: value for name, value in document.items() if name not in ("load_stamp", "last_changed")}
            for page in solr.pages(core, {"fl": "*"})
            for document in page
        ]
        for core in cores
    }
