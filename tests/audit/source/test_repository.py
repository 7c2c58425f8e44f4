import os

import pytest

from bench.tracing import measure
from bench.tracing_repository import write_repository
from browserbridge_mcp.features.audit.source import Place

CALL = 'fetch("/items")\n'


@pytest.mark.parametrize(
    "files",
    [
        {"web/node_modules/a/index.js": CALL},
        {"env/pyvenv.cfg": "", "env/lib/a.js": CALL},
        {"web/package.json": "{}", "web/dist/a.js": CALL},
        {".next/a.js": CALL},
        {".gitignore": "\ufeffmade/\r\n", "web/made/a.js": CALL},
        {"web/.gitignore": "!\n/a.js", "web/a.js": CALL},
        {"static/a.js": "var a=1;" * 1000 + CALL},
        {"legacy/a.js": CALL},
    ],
)
def test_what_is_not_the_projects_source_is_passed_over(scanned, files):
    assert scanned(files, ignore=["legacy"]).request_site("GET", "/items") is None


def test_a_feature_may_be_named_like_an_ignored_folder(scanned):
    files = {".gitignore": "*.js", "src/.gitignore": "!a.js", "src/docs/a.js": CALL}
    assert scanned(files).request_site("GET", "/items").file == "src/docs/a.js"


def test_links_and_pipes_are_not_opened(scanned, tmp_path):
    (tmp_path / "outside.js").write_text(CALL)
    project = tmp_path / "project"
    project.mkdir()
    (project / "a.js").symlink_to(tmp_path / "outside.js")
    (project / "up").symlink_to(tmp_path)
    os.mkfifo(project / "pipe.js")
    os.mkfifo(project / ".gitignore")
    assert scanned({}).request_site("GET", "/items") is None


def test_a_bom_and_crlf_change_nothing_and_an_edit_is_seen(scanned):
    route = "\ufeffapp = FastAPI()\r\n@app.get('/items')\r\ndef items(): ...\r\n"
    sources = scanned({"a.js": "\ufeff// é\r\n" + CALL, "a.py": route})
    assert sources.request_site("GET", "/items") == Place("a.js", 2, "high")
    assert sources.handler("GET", "/items") == Place("a.py", 3, "high")
    assert scanned({"a.js": CALL}).request_site("GET", "/items").line == 1


def test_what_was_not_read_is_said(scanned):
    sources = scanned(
        {
            ".gitignore": "*a" * 20 + "b",
            "a" * 100 + ".js": CALL,
            "big.js": CALL * 100_000,
            "binary.js": b"\0\1",
            "broken.py": "@app.get('/a')\ndef (",
            "main.py": "app = FastAPI()\n@app.get('/items')\ndef items(): ...",
        }
    )
    assert sources.gaps == [
        "Not read, as it is too complex: a pattern of .gitignore.",
        "Not read, as it is over 1,024 KiB: big.js.",
        "Not read, as it is not UTF-8 text: binary.js.",
        "Not read, as this version of Python cannot parse it: broken.py.",
    ]
    assert sources.as_openapi()["x-incomplete"]


def test_a_scan_that_runs_out_of_time_says_so(scanned):
    sources = scanned({"a.js": CALL}, seconds=0)
    assert sources.gaps == [
        "The scan of the repository stopped listing its files, as time ran out."
    ]
    assert sources.as_openapi()["x-incomplete"]


def test_cycles_end(scanned):
    sources = scanned(
        {
            "a.py": "from b import x\nr=APIRouter()\nr.include_router(x)\n@r.get(x)\ndef f(): ...",
            "b.py": "from a import x, r\ns = APIRouter()\ns.include_router(r)\nr.include_router(s)",
            "a.js": 'import { B } from "./b"; export const A = B + "/a"; fetch(A)',
            "b.js": 'import { A } from "./a"; export const B = A + "/b"; const c = c; fetch(c)',
        }
    )
    assert (sources.gaps, sources.as_openapi()["x-incomplete"]) == ([], True)


def test_the_benchmark_finds_what_it_planted(tmp_path):
    planted = write_repository(tmp_path, 100, seed=2)
    assert measure(tmp_path, planted).found == len(planted) == 16
