from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import RedirectResponse

from ..security import require_cookie, require_token
from ..store import Db, Row

router = APIRouter(prefix="/notifications", tags=["notifications"])


@router.get("", dependencies=[Depends(require_token)])
async def list_unread(db: Db) -> list[Row]:
    return db.where("notifications", read=False)


@router.get("/announcement")
async def read_announcement(db: Db) -> Row:
    if announcements := db.where("announcements"):
        return announcements[-1]
    raise HTTPException(404, "Nothing is announced")


# The digest email links here too, so it is a GET.
@router.get("/read-all", dependencies=[Depends(require_cookie)])
async def mark_all_read(db: Db) -> RedirectResponse:
    for notification in db.where("notifications", read=False):
        db.update("notifications", notification["id"], {"read": True})
    return RedirectResponse("/", 303)
