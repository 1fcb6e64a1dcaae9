import pytest

from direct_indexing.ledger import codelists
from iaticloud.errors import Refused

JSON = '\n{"data": [{"code": "089 ", "name": "Côte & hills\\u0000"}]}'
XML = "<codelist><codelist-item><code>089</code><name>Côte &amp; hills</name></codelist-item></codelist>"


@pytest.mark.parametrize("text", [JSON, XML])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_codelist_as_editors_save_it(text, encoding):
    assert codelists.parse(text.encode(encoding)) == {"089": "Côte & hills"}


@pytest.mark.parametrize(("content", "cause"), [(b" \n", "it is empty"), (b"code,name", "neither JSON nor XML")])
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(Refused, match=cause):
        codelists.parse(content)
