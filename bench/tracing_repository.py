"""Writes a seeded repository: a React front end and a FastAPI back end, split into features."""

import random
from dataclasses import dataclass
from pathlib import Path

FILES_PER_FEATURE = 25
_WORDS = ("invoice", "order", "ticket", "member", "report", "asset", "label", "shipment", "review")
_IGNORED = ("*.log", "*.py[cod]", ".env*", "/generated/", "**/cache/*.json", "*.tsbuildinfo")


@dataclass(frozen=True)
class Planted:
    method: str
    path: str
    request: tuple[str, int]
    handler: tuple[str, int]


def write_repository(root: Path, files: int, seed: int) -> list[Planted]:
    """Writes about `files` files, and returns the requests that they make."""
    rng = random.Random(seed)
    names = [f"{rng.choice(_WORDS)}s{index}" for index in range(files // FILES_PER_FEATURE)]
    planted = [each for name in names for each in _feature(root, name, rng)]
    main = ["from fastapi import FastAPI", "app = FastAPI()"]
    for name in names:
        main.append(f"from app.{name}.routes import router as {name}")
        main.append(f'app.include_router({name}, prefix="/api/v1")')
    _write(root, "server/app/main.py", "\n".join(main))
    _write(root, "server/app/__init__.py", "")
    _write(root, "web/src/client.ts", 'export const api = axios.create({ baseURL: "/api/v1" });')
    _write(root, ".gitignore", "\n".join([*_IGNORED, *(f"scratch{n}/" for n in range(60))]))
    return planted


def _feature(root: Path, name: str, rng: random.Random) -> list[Planted]:
    web, server = f"web/src/features/{name}", f"server/app/{name}"
    calls = [("GET", ""), ("POST", ""), ("PATCH", "/{id}"), ("POST", "/{id}/archive")]
    client = ['import { api } from "../../client";']
    routes = [
        "from fastapi import APIRouter",
        "from .models import Draft",
        f'router = APIRouter(prefix="/{name}")',
    ]
    planted = []
    for index, (method, rest) in enumerate(calls):
        client.append(f"export async function call{index}(id: string, draft: Draft) {{")
        address = f"`/{name}{rest.replace('{', '${')}`"
        client.append(f"  const {{ data }} = await api.{method.lower()}<Item>({address}, draft);")
        routes.append(f'@router.{method.lower()}("{rest}")')
        routes.append(f"def handle{index}({'id: int, ' * bool(rest)}draft: Draft):")
        path = f"/api/v1/{name}{rest.format(id=rng.randrange(1000))}"
        places = (f"{web}/api.ts", len(client)), (f"{server}/routes.py", len(routes))
        planted.append(Planted(method, path, *places))
        client += ["  return data;", "}"]
        routes += _python(rng, 1).split("\n")[1:]
    _write(root, f"{web}/api.ts", "\n".join(client))
    _write(root, f"{server}/routes.py", "\n".join(routes))
    fields = "".join(f"    {each}: str\n" for each in rng.sample(_WORDS, 5))
    model = f"from pydantic import BaseModel\nclass Draft(BaseModel):\n{fields}"
    _write(root, f"{server}/models.py", model)
    _write(root, f"{server}/__init__.py", "")
    for index in range(11):
        _write(root, f"{web}/View{index}.tsx", _component(rng, name, has_link=index < 3))
    for index in range(6):
        _write(root, f"{server}/service{index}.py", _python(rng, rng.randint(3, 20)))
    # These name the same path, and must not be taken for the request's site.
    decoy = f'fetch("/api/v1/{name}", {{ method: "POST" }});\n'
    for file in (f"{web}/api.test.ts", f"web/node_modules/{name}/index.js", f"docs/{name}.md"):
        _write(root, file, decoy)
    _write(root, f"{web}/style.css", ".row { display: flex; }\n" * 40)
    return planted


def _component(rng: random.Random, name: str, has_link: bool) -> str:
    parts = ['import { useState } from "react";\nimport { call0 } from "./api";\n']
    for index, word in enumerate(rng.choices(_WORDS, k=rng.randint(2, 12))):
        link = f"<Link to={{`/{name}/${{{word}.id}}`}}>Open</Link>" * (has_link and not index)
        parts.append(f"""
// Shows one {word}, and lets its owner fold it away.
export function Panel{index}({{ {word}, onChange }}: Props) {{
  const [isOpen, setOpen] = useState(false);
  const total = {word}.lines.reduce((sum, line) => sum + line.amount, 0);
  return (
    <section className="panel {word}" onClick={{() => setOpen(!isOpen)}}>
      <h2>{{t("{word}.title", {{ count: total }})}}</h2>{link}
      {{isOpen ? <Lines rows={{{word}.lines}} onChange={{onChange}} /> : <p>It's folded.</p>}}
    </section>
  );
}}
""")
    return "".join(parts)


def _python(rng: random.Random, functions: int) -> str:
    return "".join(
        f'''def total_{word}_{index}(session, owner):
    """Sums the open lines of each {word} that the owner may see."""
    rows = session.query("{word}").filter_by(owner=owner, state="open").all()
    totals = {{row.id: sum(line.amount for line in row.lines) for row in rows}}
    return sorted(totals.items(), key=lambda each: each[1])

'''
        for index, word in enumerate(rng.choices(_WORDS, k=functions))
    )


def _write(root: Path, file: str, text: str) -> None:
    (root / file).parent.mkdir(parents=True, exist_ok=True)
    (root / file).write_text(text, encoding="utf-8")
