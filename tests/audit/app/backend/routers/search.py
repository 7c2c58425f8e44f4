from typing import Annotated

from fastapi import APIRouter, Query

from ..models import Task
from ..security import TokenSession
from ..store import Db, Row

router = APIRouter(tags=["search"])


@router.get("/search", response_model=list[Task])
async def search_tasks(
    q: Annotated[str, Query(min_length=1)], session: TokenSession, db: Db, limit: int = 10
) -> list[Row]:
    return [task for task in db.where("tasks") if q.lower() in task["title"].lower()][:limit]
