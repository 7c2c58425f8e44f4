from fastapi import APIRouter, Depends, HTTPException

from ..models import Project, ProjectCreate
from ..security import require_token
from ..store import Db, Row

router = APIRouter(prefix="/projects", tags=["projects"], dependencies=[Depends(require_token)])


@router.get("", response_model=list[Project])
async def list_projects(db: Db, archived: bool = False, limit: int = 50) -> list[Row]:
    return db.where("projects", archived=archived)[:limit]


@router.post("", response_model=Project, status_code=201)
async def create_project(project: ProjectCreate, db: Db) -> Row:
    if db.where("projects", name=project.name):
        raise HTTPException(409, "A project has this name already")
    return db.add("projects", {**project.model_dump(), "archived": False})


@router.get("/{project_id}", response_model=Project)
async def read_project(project_id: int, db: Db) -> Row:
    return db.get("projects", project_id)


@router.post("/{project_id}/archive", response_model=Project)
async def archive_project(project_id: int, db: Db) -> Row:
    return db.update("projects", project_id, {"archived": True})


@router.delete("/{project_id}", status_code=204)
async def delete_project(project_id: int, db: Db) -> None:
    db.remove("projects", project_id)
