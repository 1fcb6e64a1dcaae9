"""Renders a core's declaration as a Solr config set."""

import hashlib
import io
import zipfile
from functools import cache
from pathlib import Path

from solr import analysis
from solr.fields import CATCH_ALL, Core, Field, Kind

CONFIG = Path(__file__).parent / "config"

# Keeps a whole-string term far below Lucene's 32,766 bytes.
WHOLE_STRING_CHARACTERS = 1000
_FLAGS: dict[object, str] = {True: "true", False: "false"}
ANALYSED = (Kind.REFERENCE, Kind.TERM, Kind.TEXT, Kind.NAME)

# Logging and routing updates take a fifth of Solr's time, and the log more disk than the index. Only shards and
# replicas need them. A node started with UNDISTRIBUTED does without, except in collections created with DISTRIBUTED.
DISTRIBUTED = {"updateLog": "true", "updateRouter": "solr.DistributedUpdateProcessorFactory"}
UNDISTRIBUTED = {"updateLog": "false", "updateRouter": "solr.NoOpDistributingUpdateProcessorFactory"}
_UPDATE_CHAIN = f"""  <updateRequestProcessorChain default="true">
    <processor class="${{updateRouter:{DISTRIBUTED["updateRouter"]}}}"/>
    <processor class="solr.RunUpdateProcessorFactory"/>
  </updateRequestProcessorChain>
"""


def _element(tag: str, **attributes: object) -> str:
    rendered = [f'{key}="{_FLAGS.get(value, value)}"' for key, value in attributes.items()]
    return f"  <{tag} {' '.join(rendered)}/>\n"


def _render_field(field: Field) -> str:
    text = _element(
        "field",
        name=field.name,
        type=Kind.TEXT if field.kind is Kind.NAME else field.kind,
        multiValued=field.many,
        indexed=field.kind in ANALYSED or (field.indexed and field.kind is not Kind.STORED),
        stored=field.stored,
        docValues=field.kind not in (*ANALYSED, Kind.POINT, Kind.STORED),
    )
    if field.kind is Kind.NAME:
        text += _element(
            "field",
            name=field.whole,
            type=Kind.CODE,
            multiValued=field.many,
            indexed=field.indexed,
            stored=False,
            docValues=True,
            useDocValuesAsStored=False,
        )
        text += _element("copyField", source=field.name, dest=field.whole, maxChars=WHOLE_STRING_CHARACTERS)
    if field.catch_all:
        text += _element("copyField", source=field.name, dest=CATCH_ALL)
    return text


@cache
def config_files(core: Core) -> dict[str, str]:
    """Returns the text of each file of the core's config set, by name."""
    fields = "".join(_render_field(field) for field in core.declared if field.computed_from is None)
    config = (CONFIG / "solrconfig.xml").read_text()
    if not core.needs_update_log:
        config = config.replace("<updateLog>", '<updateLog enable="${updateLog:true}">')
        config = config.replace("</config>", f"{_UPDATE_CHAIN}</config>")
    return {
        "solrconfig.xml": config,
        "schema.xml": (CONFIG / "types.xml").read_text().replace("</schema>", f"{fields}</schema>"),
        **analysis.config_files(),
    }


def version(core: Core) -> str:
    """Returns a hash that changes whenever the schema does, which is how a release notices that it must rebuild."""
    return hashlib.sha1("".join(config_files(core).values()).encode()).hexdigest()[:8]


def config_archive(core: Core) -> bytes:
    """Returns the core's config set as the zip file that Solr takes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in config_files(core).items():
            archive.writestr(name, text)
    return buffer.getvalue()
