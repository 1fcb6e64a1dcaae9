from harness.servers import Reply, web_service
from iaticloud.stack import health
from solr.client import Solr


def test_cores_are_asked_with_the_login_and_past_any_proxy(remote, monkeypatch):
    remote.routes["/solr/activity/select/"] = Reply(b'{"response": {"numFound": 0, "docs": []}}')
    solr = Solr([remote.url.replace("://", "://reader:secret@")])
    with web_service() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert health._cores_answer(solr, ["activity"])
        assert not health._cores_answer(solr, ["activity", "absent"])
    assert not proxy.requests
    assert remote.requests[0].headers["authorization"] == "Basic cmVhZGVyOnNlY3JldA=="
