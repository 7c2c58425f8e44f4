from fastapi import APIRouter

from ..models import Preferences
from ..security import CookieSession
from ..store import Db, Row

router = APIRouter(prefix="/preferences", tags=["preferences"])


@router.get("", response_model=Preferences)
async def read_preferences(session: CookieSession, db: Db) -> Row:
    return db.get("preferences", session["user_id"])


@router.put("", response_model=Preferences)
async def replace_preferences(preferences: Preferences, session: CookieSession, db: Db) -> Row:
    return db.update("preferences", session["user_id"], preferences.model_dump())
