"""ADS's reference service, or another that speaks its protocol."""

import re
from collections.abc import Sequence
from typing import Any

import requests

from iaticloud.http.downloads import origin
from iaticloud.http.sessions import CONNECT_SECONDS, SILENCE_SECONDS, failing_as, new_session
from iaticloud.storage.database import chunks
from reference_pipeline.reference import NO_BIBCODE, Reference, Resolution, ResolverUnavailable

# The service drops whatever a request holds beyond this.
PER_REQUEST = 16
# The service reports a failure of its own Solr as an unresolved reference; only the comment tells them apart.
_SEARCH_FAILED = re.compile(r"status_code|^(?=.*solr).*(status|error|fail|timeout)", re.IGNORECASE | re.DOTALL)
# With these statuses its Solr refused the query for one reference, which waiting would not change.
_QUERY_REFUSED = re.compile(r"status_code\W*(400|413|414)\b")


def resolve(references: Sequence[Reference], url: str, token: str) -> list[Resolution]:
    fielded = {at: _fields(each) for at, each in enumerate(references) if _has_fields(each)}
    plain = [at for at, each in enumerate(references) if at not in fielded and each.text.strip()]
    answers: dict[int, Resolution] = {}
    with new_session(accept="application/json", token=token) as session:
        for batch in chunks(plain, PER_REQUEST):
            body = {"reference": [references[at].text for at in batch], "id": [str(at) for at in batch]}
            answers |= _ask(session, f"{url.rstrip('/')}/text", body, batch)
        for batch in chunks(fielded, PER_REQUEST):
            parsed = [{**fielded[at], "id": str(at)} for at in batch]
            answers |= _ask(session, f"{url.rstrip('/')}/xml", {"parsed_reference": parsed}, batch)
    return [answers.get(at) or Resolution(None, 0.0, {"reason": "it is empty"}) for at in range(len(references))]


def _has_fields(reference: Reference) -> bool:
    return any(value for name, value in vars(reference).items() if name != "text")


def _fields(reference: Reference) -> dict[str, str]:
    fields = {name: value for name, value in vars(reference).items() if value and name != "text"}
    return fields | {"refstr": reference.text, "refplaintext": reference.text} if reference.text else fields


def _ask(session: requests.Session, url: str, body: dict[str, Any], batch: list[int]) -> dict[int, Resolution]:
    service = f"The resolver at {origin(url)}"
    with failing_as(ResolverUnavailable, f"{service} did not answer"):
        reply = session.post(url, json=body, timeout=(CONNECT_SECONDS, 5 * SILENCE_SECONDS), allow_redirects=False)
    if reply.status_code != 200:
        hint = " Check REFERENCES_RESOLVER_TOKEN." if reply.status_code in (401, 403) else ""
        raise ResolverUnavailable(f"{service} answered HTTP {reply.status_code}.{hint}")
    try:
        results = zip(batch, reply.json()["resolved"], strict=True)
        answers = {int(result.get("id", at)): _resolution(result) for at, result in results}
        return {at: answers[at] for at in batch}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ResolverUnavailable(f"{service} did not answer for each reference.") from None


def _resolution(result: dict[str, Any]) -> Resolution:
    score, comment = float(result["score"]), str(result.get("comment") or "")[:500]
    bibcode, scix_id = _identifier(result["bibcode"]), _identifier(result.get("scix_id"))
    if score > 0 and bibcode:
        return Resolution(bibcode, min(score, 1.0), {"resolver": "ADS"})
    if score > 0 and scix_id:
        return Resolution(None, 0.0, {"resolver": "ADS", "reason": "its match has no bibcode", "scix_id": scix_id})
    if _QUERY_REFUSED.search(comment):
        return Resolution(None, 0.0, {"resolver": "ADS", "reason": comment, "error": "its search refused the query"})
    if _SEARCH_FAILED.search(comment):
        raise ResolverUnavailable(f"The resolver's search failed: {comment[:200]}")
    return Resolution(None, 0.0, {"resolver": "ADS", "reason": comment or "no reason given"})


def _identifier(value: object) -> str:
    """Empty for each of the service's ways to write that there is none."""
    written = str(value).strip()
    return "" if written in ("None", NO_BIBCODE) else written
