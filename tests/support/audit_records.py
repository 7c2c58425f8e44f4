"""Requests as the extension records them, to judge without a browser."""

import json
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from browserbridge_mcp.features.audit.findings import Assessment, assess
from browserbridge_mcp.features.audit.record import Audit, StepRecord
from browserbridge_mcp.features.audit.store import StoredAudit
from browserbridge_mcp.features.workspace.workspace import Workspace
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.request_details import Header, RequestDetails, Shape

ORIGIN = "https://shop.example"
_TYPES = {bool: "boolean", int: "integer", float: "number", type(None): "null"}


def shape(value: Any) -> Shape:
    if isinstance(value, dict):
        return Shape(type="object", fields={name: shape(one) for name, one in value.items()})
    if isinstance(value, list):
        return Shape(type="array", items=[shape(one) for one in value])
    if isinstance(value, str):
        return Shape(
            type="string", empty=not value, parses_as="integer" if value.isdigit() else None
        )
    return Shape.model_validate({"type": _TYPES[type(value)]})


def sent(line: str, body: Any = None, status: int | None = None, **details: Any) -> SeenRequest:
    """`line` is such as `GET /items?q=a`. Without a status, a dry run has held it."""
    method, path = line.split()
    url = path if "://" in path else ORIGIN + path
    headers = [Header(name=name, **rest) for name, rest in details.pop("headers", {}).items()]
    known = {
        "headers": headers,
        "cookies": [],
        "query": shape(dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))),
        "has_body": body is not None,
        "body": body if body is None or isinstance(body, Shape) else shape(body),
        "content_type": None if body is None else "application/json",
    }
    return SeenRequest(
        id=1, at=0, method=method, url=url, resource="fetch", status=status, held=status is None,
        details=RequestDetails(**known | details),
    )  # fmt: skip


def stored(document: dict[str, Any] | str, *requests: SeenRequest) -> StoredAudit:
    """`document` is what the app served, or the path of a file in the project."""
    step = StepRecord(action_id="load", what="load", url=ORIGIN, outcome="ok", requests=[*requests])
    audit = Audit(id="audit-1", browser_id="b", tab_id=1, url=ORIGIN, steps=[step], finished=True)
    if isinstance(document, str):
        return StoredAudit(audit=audit, document_name=document)
    content = json.dumps(document).encode()
    return StoredAudit(audit=audit, document_name=f"{ORIGIN}/openapi.json", document=content)


def assessed(
    document: dict[str, Any] | str, *requests: SeenRequest, workspace: Workspace | None = None
) -> Assessment:
    return assess(stored(document, *requests), workspace, 60)
