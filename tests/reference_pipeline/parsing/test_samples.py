"""The sample files of ADSReferencePipeline, against what it makes of them."""

import json
from pathlib import Path

import pytest

from reference_pipeline.parsing.files import parse

# Where the original loses references: how many the file holds, and words of one that it loses.
LOST_BY_THE_ORIGINAL = {
    "html/A+AS/0/0000A&AS....0.....Z.ref.txt": (14, "Verschueren W., Brown"),
    "html/AEdRv/0/0000.html": (35, "Beare, R. A. in preparation"),
    "ocr/ADS/0/0001ADSTEST.0.....Z.ref.ocr.txt": (13, "Schultz, P.H."),
    "test.elsevier.xml": (15, "Witten"),
    "test.iopft.xml": (86, "Meadows"),
    "test.nature.xml": (20, "Crowfoot"),
    "test.nlm3.xml": (8, "Lohe"),
}
# These hold no bibcode, only what the catalogue needs to supply one.
NAMED_BY_DOI = {
    "html/ARA+A/0/annurev.astro.00.html": "10.1146/annurev.astro.44.051905.092522",
    "html/AREPS/0/annurev.earth.00.html": "10.1146/annurev.earth.35.031306.140302",
    "html/AnRFM/0/annurev.fluid.00.html": "10.1146/annurev.fluid.39.050905.110241",
    "lrr-2014-6.living.xml": "10.12942/lrr-2014-6",
    "lrsp-2007-2.living.xml": "10.12942/lrsp-2007-2",
}
# The original takes the file's name although its %R line gives another bibcode.
NAMED_IN_THE_FILE = {"txt/ARA+A/0/0000ADSTEST.0.....Z.ref.raw": ["0000ARA&A...0.....Z"]}


@pytest.fixture(scope="module")
def samples(shared):
    folder = shared / "references"
    expected = [json.loads(line) for line in (folder / "samples_expected.jsonl").read_text().splitlines()]
    contents = [(folder / "samples" / sample["file"]).read_bytes() for sample in expected]
    return [
        (sample, content, parse(Path(sample["file"]).name, content))
        for sample, content in zip(expected, contents, strict=True)
    ]


def citations(parsed):
    return [citation for paper in parsed.papers for citation in paper.citations]


def test_citing_bibcodes(samples):
    assert len(samples) == 67
    for sample, _, parsed in samples:
        name = sample["file"]
        if name in NAMED_BY_DOI:
            assert [(paper.key, paper.doi) for paper in parsed.papers] == [(Path(name).name, NAMED_BY_DOI[name])]
        else:
            assert [paper.key for paper in parsed.papers] == NAMED_IN_THE_FILE.get(name, sample["citing_bibcodes"])


def test_reference_counts(samples):
    for sample, _, parsed in samples:
        if sample["file"] in LOST_BY_THE_ORIGINAL:
            count, words = LOST_BY_THE_ORIGINAL[sample["file"]]
            assert len(citations(parsed)) == count
            assert any(words in citation.reference.text for citation in citations(parsed))
        else:
            counts = [len(block["references"]) for block in sample["blocks"]]
            assert [len(paper.citations) for paper in parsed.papers] == counts, sample["file"]


def test_xml_fields_agree(samples):
    pairs = []
    for sample, _, parsed in samples:
        if sample["family"] == "xml":
            lost = LOST_BY_THE_ORIGINAL.get(sample["file"], (0, None))[1]
            ours = [each for each in citations(parsed) if not (lost and lost in each.reference.text)]
            theirs = [reference for block in sample["blocks"] for reference in block["references"]]
            pairs += [
                (name, getattr(our.reference, name).lower(), their[name].lower(), our.raw.lower())
                for our, their in zip(ours, theirs, strict=True)
                for name in ("year", "volume", "page", "doi")
                if their.get(name)
            ]
    differing = [pair for pair in pairs if pair[1] != pair[2]]
    # The original cuts DOIs at a dot and drops the letters of pages. Ours must then be the file's value, whole.
    cut = [name for name, our, their, raw in differing if name in ("doi", "page") and their in our and our in raw]
    print(f"{len(differing)} of {len(pairs)} values differ; the original cut {len(cut)} of them short")
    assert len(pairs) > 2300
    assert (cut.count("doi"), cut.count("page")) == (27, 14)
    assert 1 - (len(differing) - len(cut)) / len(pairs) >= 0.99


def test_content_alone_is_enough_to_choose_the_parser(samples):
    for sample, content, parsed in samples:
        assert citations(parse("download", content)) == citations(parsed), sample["file"]
