from typing import Literal

from fastapi import APIRouter, Depends

from ..security import require_api_key
from ..store import Db

router = APIRouter(dependencies=[Depends(require_api_key)])


@router.get("/summary")
async def summary(db: Db) -> dict[str, int]:
    return {"projects": len(db.where("projects")), "tasks": len(db.where("tasks"))}


@router.get("/workload")
async def workload(unit: Literal["hours", "days"], db: Db) -> dict[str, float]:
    estimates = [task["estimate"] for task in db.where("tasks", done=False)]
    hours = sum(each["amount"] * (8 if each["unit"] == "days" else 1) for each in estimates)
    return {unit: hours if unit == "hours" else hours / 8}


@router.get("/progress")
async def progress(db: Db) -> dict[str, int]:
    return {"done": len(db.where("tasks", done=True)), "open": len(db.where("tasks", done=False))}
