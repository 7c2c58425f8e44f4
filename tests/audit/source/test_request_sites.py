import re

import pytest

from browserbridge_mcp.features.audit.source import Place, scan
from browserbridge_shared.request_details import CallSite
from tests.support.contract_app import FAULTS, copy_source

DECOYS = {
    "src/client.js": "export const send = (path, init) => fetch(`/api/${path}`, init);",
    "src/read.js": 'fetch(`/api/items/${id}/tags`); navigate("/api/items/7/tags");',
    "src/old.js": '// axios.post("/api/items/7/tags")\n/* axios.post("/api/items/7/tags") */',
    "src/a.test.js": 'axios.post("/api/items/7/tags")',
    "src/mocks/handlers.js": 'http.post("/api/items/7/tags", () => {})',
    "docs/usage.js": 'axios.post("/api/items/7/tags")',
    "server/a.js": 'app.post("/api/items/7/tags", addTag)',
    "src/paths.ts": """
        export const BASE = `${import.meta.env.HOST}/api`;
        export const PATHS = { all: "/items", tags: (id: number) => `${BASE}/items/${id}/tags` };
        export function tagsUrl(id) { return "/api/items/" + id + "/tags"; }
    """,
}


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("js", 'fetch(`/api/items/${item.id}/tags?x=${y}`, { method: "POST", body })'),
        ("js", "fetch('/api/items/' + encodeURIComponent(id) + '/tags', {'method': 'post'})"),
        ("js", 'fetch(`/api/items/${id}/tags${query}`, { method: isNew ? "POST" : "PUT" })'),
        ("js", 'fetch(new URL(`/api/items/${id}/tags`, origin), { method: "POST" })'),
        ("js", 'const url = `/api/items/${id}/tags`;\nfetch(url, { method: "POST" })'),
        ("js", "axios.post(isNew ? `/api/items/${id}/tags` : `/api/tags/${id}`, tag)"),
        ("js", 'axios({ method: "post", url: `http://localhost:8000/api/items/${id}/tags` })'),
        ("js", 'var at = function (id) { return "items/" + id };\napiPost(at(id) + "/tags")'),
        ("js", "ky.post(`items/${id}/tags`, { json })"),
        ("js", 'xhr.open("POST", "/api/items/" + id + "/tags")'),
        ("js", '$.ajax({ url: "/api/items/" + id + "/tags", type: "POST" })'),
        ("js", '$.post("/api/items/" + id + "/tags", function () {})'),
        ("js", 'call("POST", `/items/${id}/tags`, tag)'),
        ("js", "postJson(token, `/items/${id}/tags`)"),
        ("js", "router.post(`/api/items/${id}/tags`, form)"),
        ("js", 'api.post(["/items", id, "tags"].join("/"))'),
        ("js", "const quote = /[`'(]/;\napi.post(`/items/${id}/tags`)"),
        ("ts", "this.http.post<Page<Tag>>(`${this.base}/items/${id}/tags`, tag)"),
        ("ts", 'client.POST("/api/items/{item_id}/tags", { params })'),
        ("ts", "__request(OpenAPI, { method: 'POST', url: '/api/items/{id}/tags' })"),
        ("ts", 'build.mutation({ query: (id) => ({ url: `items/${id}/tags`, method: "POST" }) })'),
        ("ts", 'import { PATHS } from "./paths";\napi.post(PATHS.tags(id), tag)'),
        ("ts", 'import { tagsUrl } from "./paths";\napi.post(tagsUrl(id), tag)'),
        ("ts", 'import { BASE } from "./paths";\napi.post(`${BASE}/items/${id}/tags`)'),
        (
            "ts",
            'class A { base = "/api/items";\nadd(id) { http.post(`${this.base}/${id}/tags`) } }',
        ),
        ("jsx", '<p>Don\'t</p>;\n<form method="post" action={`/api/items/${id}/tags`} />'),
        ("vue", '<button @click="api.post(`/items/${id}/tags`)">Add</button>'),
        ("svelte", "<button on:click={() => api.post(`/items/${id}/tags`)}>Add</button>"),
        ("html", '<button hx-post="/api/items/{{ item.id }}/tags">'),
        ("erb", '<form action="/api/items/<%= @item.id %>/tags" method="post">'),
        ("html", '<script>\nfetch("/api/items/{{ id }}/tags", { method: "POST" })</script>'),
    ],
)
def test_the_call_that_names_the_path_and_method_is_found(scanned, suffix, code):
    sources = scanned({**DECOYS, f"src/site.{suffix}": code})
    place = sources.request_site("POST", "/api/items/7/tags")
    assert place == Place(f"src/site.{suffix}", code.count("\n") + 1, "high")


def test_nothing_is_named_for_a_request_that_no_code_makes(scanned):
    sources = scanned(DECOYS)
    assert sources.request_site("GET", "/api/orders") is None
    assert sources.request_site("DELETE", "/api/items/7/tags").sure == "low"


def test_a_masked_segment_fits_a_parameter(scanned):
    assert scanned(DECOYS).request_site("GET", "/api/items/…/tags").file == "src/read.js"


def test_a_fixed_segment_wins_over_a_parameter(scanned):
    sources = scanned({"a.js": "api.get(`/items/${id}`)\napi.get('/items/new')"})
    assert [sources.request_site("GET", f"/items/{each}").line for each in ("3", "new")] == [1, 2]


TWINS = {
    "web/src/a.js": 'function add() { api.post("/items", { title }) }',
    "web/src/b.js": 'function copy() { api.post("/items", { original }) }',
}


@pytest.mark.parametrize(
    ("frame", "field"),
    [
        (CallSite(url="http://localhost:5173/src/b.js?t=1", line=30), None),
        (CallSite(url="webpack://web/./src/b.js", line=1, mapped=True), "title"),
        (CallSite(url="../../src/b.js", line=1, mapped=True), None),
        (CallSite(url="http://localhost/assets/index.js", line=900, function="copy"), None),
        (CallSite(url="http://localhost/assets/index.js", line=1, function="a"), "body.original"),
    ],
)
def test_the_stack_or_the_field_decides_between_equal_calls(scanned, frame, field):
    sources = scanned(TWINS)
    assert sources.request_site("POST", "/items").sure == "low"
    assert sources.request_site("POST", "/items", [frame], field) == Place(
        "web/src/b.js", 1, "high"
    )


def test_the_stack_alone_gives_a_doubtful_place_outside_the_wrapper(scanned):
    sources = scanned({"src/client.js": "fetch(url)", "src/list.js": "\nsend(page.next)"})
    stack = [
        CallSite(url="src/client.js", line=1, mapped=True),
        CallSite(url="src/list.js", line=2, mapped=True),
    ]
    assert sources.request_site("GET", "/items", stack) == Place("src/list.js", 2, "low")


def test_a_template_may_name_its_route(scanned):
    sources = scanned(
        {
            "app.py": """
                from flask import Flask
                app = Flask(__name__)
                @app.post("/notes/<int:id>")
                def save(id): ...
            """,
            "templates/a.html": '<form method="post" action="{{ url_for("save", id=1) }}">',
        }
    )
    assert sources.request_site("POST", "/notes/4") == Place("templates/a.html", 1, "high")


def test_each_fault_of_the_real_app_is_traced_without_a_stack(tmp_path):
    copy_source(tmp_path / "app", FAULTS)
    sources = scan(tmp_path / "app")
    for fault in FAULTS:
        path = re.sub(r"\{\w+\}", "3", fault.route)
        assert sources.request_site(fault.method, path).file == fault.request_file, fault.name
        handler = sources.handler(fault.method, path)
        expected = None if fault.name == "unknown_route" else fault.handler_file
        assert (handler and handler.file) == expected, fault.name
