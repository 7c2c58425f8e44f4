from fastapi import APIRouter, Depends

from ..models import Task, TaskCreate, TaskUpdate
from ..security import require_token
from ..store import Db, Row

router = APIRouter(tags=["tasks"], dependencies=[Depends(require_token)])


@router.get("/projects/{project_id}/tasks", response_model=list[Task])
async def list_tasks(project_id: int, db: Db) -> list[Row]:
    return db.where("tasks", project_id=project_id)


@router.post(
    "/projects/{project_id}/tasks",
    response_model=Task,
    status_code=201,
    summary="Add a task to a project",
)
async def create_task(project_id: int, task: TaskCreate, db: Db) -> Row:
    db.get("projects", project_id)
    return db.add("tasks", {**task.model_dump(), "project_id": project_id, "done": False})


@router.patch("/tasks/{task_id}", response_model=Task)
async def update_task(task_id: int, changes: TaskUpdate, db: Db) -> Row:
    return db.update("tasks", task_id, changes.model_dump(exclude_none=True))
