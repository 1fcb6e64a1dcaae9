"""Files made of one thing many times over, and a process of capped memory and time that takes them to documents."""

import io
import json
import resource
import subprocess
import sys
import time
from collections import Counter

from harness import ROOT

HEAD = '<iati-activity default-currency="USD"><iati-identifier>A</iati-identifier>'
PAYMENT = (
    '<transaction><transaction-type code="3"/><transaction-date iso-date="2020-01-01"/><value>8</value></transaction>'
)
LONG_BUDGET = (
    '<budget><period-start iso-date="2000-01-01"/><period-end iso-date="2049-12-31"/><value>8</value></budget>'
)


def each(template, count):
    return "".join(template.replace("#", str(number)) for number in range(count))


def file(body, root="", version="2.03"):
    return f'<iati-activities version="{version}"{root}>{body}</iati-activities>'


def one(body, **options):
    return file(f"{HEAD}{body}</iati-activity>", **options)


def classified(count):
    return each('<recipient-country code="C#"/><sector code="S000#"/>', count)


def codelists_for(count):
    """Lists that hold the codes of `classified`, since the split keeps only known codes apart."""
    return {
        "Country": {f"C{number}": "Invented" for number in range(count)},
        "Sector": {f"S000{number}": "Invented" for number in range(count)},
    }


SHAPES = {
    "elements": lambda n: one("<a/>" * n),
    "element names": lambda n: one(each("<a#/>", n)),
    "attributes": lambda n: one("<title" + each(' a#=""', n) + "/>"),
    "namespaces": lambda n: file(f"{HEAD}</iati-activity>" * n, each(' xmlns:a#="u#"', n)),
    "inner namespaces": lambda n: one("<title" + each(' xmlns:a#="u#"', n) + ">" + "<a0:b/>" * n + "</title>"),
    "strays": lambda n: file("<a/>" * n + f"{HEAD}</iati-activity>"),
    "activities": lambda n: file(f"{HEAD}</iati-activity>" * n),
    "nested activities": lambda n: one("<iati-activity/>" * n),
    "problems": lambda n: one('<activity-date iso-date="x"/>' * n),
    "titles": lambda n: one(each("<title><narrative>#</narrative></title>", n)),
    "narratives": lambda n: one("<title>" + "<narrative>a</narrative>" * n + "</title>"),
    "coordinates": lambda n: one("<location>" + '<coordinates precision="1"/>' * n + "</location>", version="1.03"),
    "digits": lambda n: one(PAYMENT.replace(">8<", f">{'1' * n}x<")),
    "groups of digits": lambda n: one(PAYMENT.replace(">8<", f">1{',111' * n}x<")),
    "blanks in a date": lambda n: one(f'<activity-date iso-date="2020-01-01{" " * n}x"/>'),
    "accents": lambda n: one("<title><narrative>a" + "\u0301" * n + "\u0316" * n + "</narrative></title>"),
    "transactions": lambda n: one(PAYMENT * n),
    "split": lambda n: one(classified(n) + PAYMENT + LONG_BUDGET),
    "split transactions": lambda n: one(classified(n) + PAYMENT * n),
    "context": lambda n: one(f"<title><narrative>{'word ' * 20 * n}</narrative></title>{PAYMENT * n}"),
    "text": lambda n: one(f"<title><narrative>{'x' * n}</narrative></title>"),
    "nesting": lambda n: one("<a>" * (n - 2) + "</a>" * (n - 2)),
    "megabytes": lambda n: one(f"<a>{'x' * ((1 << 20) - 7)}</a>" * n),
    "late start": lambda n: f"<!--{'x' * n}-->" + one(""),
}


def capped(shape, count, megabytes=1000, seconds=20):
    """What came of it. `seconds` are of processor time, so a busy machine changes nothing."""
    command = [sys.executable, "-m", "tests.limits.shapes", shape, str(count), str(megabytes), str(seconds)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=30 * seconds)
    assert done.returncode == 0, f"{shape} ended with {done.returncode}: {done.stderr[-600:]}"
    return json.loads(done.stdout)


def through_to_documents(content):
    from lxml import etree

    from direct_indexing.documents.building import Circumstances, build
    from direct_indexing.money.accounts import Accounts, Family
    from direct_indexing.money.exchange import Exchange
    from direct_indexing.reading.files import IatiFile, UnreadableFile
    from direct_indexing.reading.records import read_record
    from legacy_currency_convert.converting.conversion import RateTable

    codelists = codelists_for(content.count(b"<recipient-country"))
    exchange = Exchange(RateTable(lambda currency: {}, "", ""), ["USD"])
    documents, problems, written, money = Counter(), Counter(), 0, 0.0
    try:
        for kind, element in (source := IatiFile(io.BytesIO(content))):
            written += len(etree.tostring(element))
            record, findings = read_record(element, kind, source.version)
            record["iati_identifier"] = "A"
            accounts = Accounts(kind, record, Family(), exchange, codelists)
            for core, built in build(kind, record, accounts, Circumstances("k", {}, {}, 1, codelists)):
                for document in built:
                    documents[core] += 1
                    written += len(document)
                    money += json.loads(document).get("value", 0) if core == "flow" else 0
            problems.update(finding.kind for finding in (*findings, *accounts.findings))
    except UnreadableFile as refusal:
        return {"refused": str(refusal)}
    return {
        "documents": documents,
        "problems": problems,
        "strays": len(source.strays),
        "written": written,
        "money": money,
    }


if __name__ == "__main__":
    import django

    django.setup()
    count, megabytes, seconds = map(int, sys.argv[2:])
    content = SHAPES[sys.argv[1]](count).encode()
    through_to_documents(one("").encode())
    resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    started = time.process_time()
    outcome = through_to_documents(content)
    cost = {"seconds": round(time.process_time() - started, 2), "megabytes": resource.getrusage(0).ru_maxrss >> 10}
    print(json.dumps(outcome | cost | {"size": len(content)}))
