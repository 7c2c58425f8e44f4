"""Requests against documents that FastAPI wrote, and against Swagger 2 and OpenAPI 3.0."""

import json
from typing import Annotated, Literal

import pytest
import yaml
from fastapi import Cookie, Depends, FastAPI, Form, Header
from fastapi.security import APIKeyCookie, APIKeyHeader, APIKeyQuery, HTTPBearer
from pydantic import BaseModel

from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.views import phase_result
from browserbridge_mcp.features.workspace.workspace import Workspace
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.request_details import Shape
from tests.support.audit_records import assessed, sent, stored


class Card(BaseModel):
    kind: Literal["card"]
    number: str


class Invoice(BaseModel):
    kind: Literal["invoice"]
    days: int


class Line(BaseModel):
    count: int
    parts: list["Line"] = []


class Order(BaseModel):
    lines: list[Line]
    price: float = 0
    note: str | None = None
    example: int = 0
    payment: Card | Invoice | None = None


app = FastAPI()
app.get("/api/me", dependencies=[Depends(HTTPBearer())])(lambda: None)
app.post("/api/me", dependencies=[Depends(HTTPBearer())])(lambda: None)
app.get("/api/stats", dependencies=[Depends(APIKeyHeader(name="X-API-Key"))])(lambda: None)
app.get("/api/feed", dependencies=[Depends(APIKeyQuery(name="key"))])(lambda: None)
app.get("/api/cart", dependencies=[Depends(APIKeyCookie(name="sid"))])(lambda: None)
app.post("/api/orders/export")(lambda: None)


@app.post("/api/orders")
def create(order: Order): ...


@app.get("/api/orders/{number}")
def read(number: int): ...


@app.get("/api/search")
def search(q: str, page: int = 1, exact: bool = False): ...


@app.get("/api/files/{path:path}")
def file(path: str): ...


@app.put("/api/tenant")
def tenant(x_tenant: Annotated[str, Header()], sid: Annotated[str, Cookie()]): ...


@app.post("/api/login")
def login(name: Annotated[str, Form()], age: Annotated[int, Form()]): ...


FASTAPI = app.openapi()
BEARER = {"authorization": {"scheme": "bearer"}}
FORM = {"content_type": "multipart/form-data"}


def order(**fields):
    return sent("POST /api/orders", {"lines": [{"count": 1}], **fields})


def findings(document, *requests, **options):
    found = assessed(document, *requests, **options).findings
    return [" ".join([one.kind, *one.fields, one.sure]) for one in found]


def report(document, *requests):
    return phase_result(stored(document, *requests), AuditArguments(phase="report"), None, 0)


@pytest.mark.parametrize(
    "request_",
    [
        order(),
        order(price=3, note=None, extra="x", payment={"kind": "invoice", "days": 3}),
        sent("GET /api/me", status=200, headers=BEARER),
        sent("GET /api/me", status=403, headers=BEARER),
        sent("HEAD /api/orders/7", status=200),
        sent("GET /api/orders/7/", status=404),
        sent("GET /api/orders/…", status=200),
        sent("GET /api/stats", status=200, headers={"x-api-key": {}}),
        sent("GET /api/feed?key=…", status=200),
        sent("GET /api/cart", status=200, cookies=["sid"]),
        sent("GET /api/search?q=1&page=2&exact=on", status=200),
        sent("GET /api/files/a/b.txt"),
        sent("POST /api/login", {"name": "a", "age": "3"}, 401, **FORM),
    ],
)
def test_a_right_request_has_no_finding(request_):
    assessment = assessed(FASTAPI, request_)
    assert assessment.findings == []
    assert [(one.is_checked, one.gap) for _, one in assessment.judged] == [(True, None)]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (sent("GET /api/me", status=401), "missing_auth authorization high"),
        (sent("POST /api/me"), "missing_auth authorization medium"),
        (sent("POST /api/me", bypassed_worker=True), "missing_auth authorization low"),
        (sent("GET /api/me", status=401, headers=BEARER), "wrong_auth high"),
        (sent("POST /api/me", headers={"authorization": {}}), "wrong_auth authorization high"),
        (
            sent("POST /api/me", headers={"authorization": {"scheme": "bearer", "blank": True}}),
            "wrong_auth authorization high",
        ),
        (sent("GET /api/stats", status=403, headers=BEARER), "missing_auth X-API-Key high"),
        (sent("GET /api/stats?apiKey=…", status=403), "wrong_auth X-API-Key high"),
        (sent("GET /api/stats", status=403, headers={"x-api-key": {}}), "wrong_auth high"),
        (sent("GET /api/feed?key=", status=403), "wrong_auth key high"),
        (sent("GET /api/cart", status=401, cookies=["theme"]), "missing_auth sid high"),
        (sent("GET /api/orders/7", status=401), "missing_auth high"),
        (sent("PUT /api/tenant", cookies=["sid"]), "missing_field x-tenant high"),
        (sent("PUT /api/tenant", headers={"x-tenant": {}}), "missing_auth sid medium"),
        (sent("GET /api/search?text=a", status=422), "missing_field q high"),
        (sent("GET /api/search?q=a&page=undefined", status=422), "wrong_type page high"),
        (sent("GET /api/search?q=a&exact=maybe", status=422), "wrong_type exact high"),
        (sent("GET /api/orders/undefined", status=422), "wrong_type number high"),
        (sent("GET /api/files/undefined", status=404), "wrong_type path high"),
        (sent("POST /api/orders"), "missing_field body high"),
        (sent("POST /api/orders", {"items": []}), "missing_field lines high"),
        (sent("POST /api/orders", [{"lines": []}]), "wrong_type high"),
        (order(lines=[{"count": 1, "parts": [{}]}]), "missing_field lines[].parts[].count high"),
        (order(lines=[{"count": 1}, {"count": "2"}]), "wrong_type lines[].count high"),
        (order(lines=[{"count": 1.5}], price=None), "wrong_type lines[].count price high"),
        (order(note=5, example="a"), "wrong_type example note high"),
        (order(payment={"kind": "card"}), "missing_field payment.number high"),
        (
            sent("POST /api/orders", {"lines": [{"count": "2"}]}, 201),
            "wrong_type lines[].count low",
        ),
        (sent("POST /api/orders", {}, content_type="text/plain"), "wrong_type content-type high"),
        (sent("POST /api/login", {"name": "a", "age": 3}), "wrong_type content-type high"),
        (sent("POST /api/login", {"name": "a", "age": "old"}, **FORM), "wrong_type age high"),
        (sent("DELETE /api/orders/7"), "wrong_method high"),
        (sent("GET /api/orders/export", status=422), "wrong_method high"),
        (sent("POST /api/orders/archive"), "unknown_route medium"),
        (sent("GET /api/order/7", status=404), "unknown_route high"),
        (sent("GET /api/nope", status=200, response_type="text/html"), "unknown_route medium"),
        (sent("POST /orders"), "unknown_route low"),
        (sent("GET /v2/orders/7", status=404), "unknown_route medium"),
        (sent("GET /api/api/me", status=404), "unknown_route high"),
    ],
)
def test_each_fault_is_one_finding(request_, expected):
    assert findings(FASTAPI, request_) == [expected]


def test_repeats_are_one_finding_and_the_gravest_is_first():
    requests = [order(note=1), sent("DELETE /api/orders/7"), sent("DELETE /api/orders/8")]
    found = assessed(FASTAPI, *requests, sent("POST /api/me")).findings
    assert [one.kind for one in found] == ["missing_auth", "wrong_method", "wrong_type"]


def test_what_the_server_serves_against_its_document_is_a_note():
    data = report(FASTAPI, sent("GET /api/me", status=200), sent("GET /api/beta", status=200))
    assert data["findings"] == []
    assert [note.partition(" was served")[0] for note in data["notes"]] == [
        "GET /api/me",
        "GET /api/beta",
    ]


@pytest.mark.parametrize(
    ("request_", "gap"),
    [
        (sent("GET /api/cart", status=200, cookies=None), "did not show the credentials"),
        (sent("POST /api/orders", Shape(type="object", partial=True)), "did not show some fields"),
        (sent("POST /api/orders", has_body=None), "did not show the body"),
        (sent("POST /api/orders/export", {"all": True}), "does not name the body's fields"),
        (sent("GET /locales/de.json", status=200), "Outside the contract"),
        (sent("GET /locales/de-AT.json", status=404), "Outside the contract"),
        (sent("POST /checkout"), "Outside the contract"),
        (sent("POST https://pay.example/charge"), "nothing was checked"),
    ],
)
def test_what_was_not_seen_is_a_gap_and_no_finding(request_, gap):
    data = report(FASTAPI, request_)
    assert data["findings"] == []
    assert gap in " ".join(data["gaps"])


def test_a_proxy_may_add_a_prefix_which_only_served_requests_show():
    faulty = sent("POST /backend/api/orders", {})
    served = sent("GET /backend/api/orders/7", status=200)
    assert findings(FASTAPI, served, faulty) == ["missing_field lines high"]
    assert findings(FASTAPI, faulty) == []


def test_a_page_s_own_route_that_resembles_the_api_s_moves_no_base():
    own = [sent("GET /ada/shop/history", status=200), sent("PUT /ada/shop/notes/1.md", {})]
    assert findings(SWAGGER, *own) == []
    assert findings(FASTAPI, own[0], sent("POST /ada/shop/api/orders", {})) == []


def test_an_api_without_a_prefix_has_its_whole_origin():
    document = {"openapi": "3.1.0", "paths": {"/users": {"get": {}}, "/teams": {"get": {}}}}
    requests = [sent("POST /archive"), sent("GET /locales/de.json", status=404)]
    assert findings(document, *requests) == ["unknown_route medium"]


NOTE = {
    "type": "object",
    "required": ["id", "text"],
    "properties": {
        "id": {"type": "integer", "readOnly": True},
        "text": {"type": "string", "examples": {"not": "valid"}},
        "due": {"type": "string", "nullable": True},
        "rank": {"type": "integer", "minimum": 0, "exclusiveMinimum": True},
    },
}
SWAGGER = {
    "swagger": "2.0",
    "basePath": "/v1",
    "consumes": ["application/json"],
    "securityDefinitions": {
        "basic": {"type": "basic"},
        "token": {"type": "apiKey", "in": "query", "name": "token"},
    },
    "security": [{"basic": []}, {"token": []}],
    "definitions": {"Note": NOTE},
    "paths": {
        "/notes/{id}.{format}": {
            "parameters": [{"name": "page", "in": "query", "type": "integer"}],
            "put": {
                "parameters": [
                    {"name": "b", "in": "body", "schema": {"$ref": "#/definitions/Note"}}
                ]
            },
            "post": {
                "security": [],
                "parameters": [
                    {"name": "scan", "in": "formData", "type": "file", "required": True}
                ],
            },
        }
    },
}


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (sent("PUT /v1/notes/1.md?token=…", {"text": "a", "rank": None}), []),
        (
            sent(
                "POST /v1/notes/1.md",
                Shape(type="object", fields={"scan": Shape(type="file")}),
                **FORM,
            ),
            [],
        ),
        (sent("POST /login"), []),
        (sent("POST /notes/1.md"), []),
        (sent("PUT /v1/notes/1.md", {"text": "a"}), ["missing_auth authorization medium"]),
        (
            sent("PUT /v1/notes/1.md?token=…&page=x", {}),
            ["missing_field text high", "wrong_type page high"],
        ),
        (sent("POST /v1/notes/1.md", {"name": "a"}, **FORM), ["missing_field scan high"]),
        (sent("POST /v1/notes/1"), ["unknown_route medium"]),
    ],
)
def test_swagger_2(request_, expected):
    assert findings(SWAGGER, request_) == expected


def project(folder, reference, **files):
    body = {"content": {"application/json": {"schema": {"allOf": [{"$ref": reference}]}}}}
    document = {
        "openapi": "3.0.3",
        "servers": [{"url": "https://{host}/{v}/", "variables": {"v": {"default": "v2"}}}],
        "paths": {"/notes": {"post": {"requestBody": body, "responses": {200: {}}}}},
    }
    (folder / "api").mkdir(parents=True)
    for name, content in {"openapi": document, **files}.items():
        (folder / f"api/{name}.yaml").write_text(yaml.safe_dump(content), "utf-8")
    return Workspace(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("dump", [yaml.safe_dump, json.dumps])
def test_a_document_in_several_files_of_the_project(tmp_path, encoding, dump):
    workspace = project(
        tmp_path, "parts.yaml#/New", parts={"New": {"$ref": "#/Note"}, "Note": NOTE}
    )
    file = tmp_path / "api/openapi.yaml"
    file.write_text(dump(yaml.safe_load(file.read_text())), encoding, newline="\r\n")
    request = sent("POST /v2/notes", {"due": None, "rank": None})
    assert findings("api/openapi.yaml", request, workspace=workspace) == [
        "missing_field text high",
        "wrong_type rank high",
    ]


@pytest.mark.parametrize("reference", ["../../note.yaml", "{outside}", "link.yaml", "#/nothing"])
def test_a_reference_cannot_leave_the_project(tmp_path, reference):
    outside = tmp_path / "note.yaml"
    outside.write_text(yaml.safe_dump(NOTE))
    workspace = project(tmp_path / "project", reference.format(outside=outside.as_uri()))
    (workspace.root / "api/link.yaml").symlink_to(outside)
    assessment = assessed("api/openapi.yaml", sent("POST /v2/notes", {}), workspace=workspace)
    ((_, judgement),) = assessment.judged
    assert (assessment.findings, judgement.is_checked) == ([], False)
    assert "leads nowhere" in judgement.gap


def test_a_schema_that_contains_itself_is_a_gap(tmp_path):
    workspace = project(tmp_path, "loop.yaml", loop={"allOf": [{"$ref": "loop.yaml"}]})
    assessment = assessed("api/openapi.yaml", sent("POST /v2/notes", {}), workspace=workspace)
    assert "contains itself" in assessment.judged[0][1].gap


ALIASES = "openapi: 3.0.0\npaths: {}\na0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("openapi: 3.0.0\npaths:\n  a: [secret\n b: c", "api.yaml:4 is not valid YAML"),
        ('{"openapi": "3.0.0",\n"paths": secret}', "api.yaml:2 is not valid JSON"),
        ("PASSWORD=secret", "is no OpenAPI document"),
        ("- " * 100_000, "nested too deeply"),
        (ALIASES, "values"),
    ],
    ids=["yaml", "json", "other", "deep", "aliases"],
)
def test_a_bad_document_names_the_cause_and_quotes_nothing(tmp_path, content, cause):
    (tmp_path / "api.yaml").write_text(content)
    with pytest.raises(BridgeError, match=cause) as raised:
        assessed("api.yaml", workspace=Workspace(tmp_path))
    assert "secret" not in raised.value.body.message


def test_a_page_that_differs_only_by_its_query_is_listed_as_not_opened():
    record = stored(FASTAPI, order())
    record.audit.steps[0].stopped = [f"would go to {record.audit.url}?view=reports"]
    gaps = phase_result(record, AuditArguments(phase="report"), None, 0)["gaps"]
    assert any(gap.startswith("Other pages were not opened") for gap in gaps), gaps
