import os
from pathlib import Path

from fastapi import APIRouter, FastAPI, HTTPException
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from .routers import auth, members, notifications, preferences, projects, reports, search, tasks

FRONTEND = Path(__file__).parent.parent / "frontend"

app = FastAPI(title="Planner", openapi_url=os.environ.get("OPENAPI_URL", "/openapi.json"))

api = APIRouter(prefix="/api")
api.include_router(auth.router)
api.include_router(projects.router)
api.include_router(tasks.router)
api.include_router(members.router)
api.include_router(notifications.router)
api.include_router(preferences.router)
api.include_router(search.router)
api.include_router(reports.router, prefix="/reports", tags=["reports"])
app.include_router(api)

app.mount("/assets", StaticFiles(directory=FRONTEND / "dist"), name="assets")


@app.get("/{path:path}", include_in_schema=False)
def single_page_app(path: str) -> FileResponse:
    if path.startswith("api/") or "." in path:
        raise HTTPException(404)
    return FileResponse(FRONTEND / "index.html")
