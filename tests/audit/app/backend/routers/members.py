from fastapi import APIRouter, HTTPException

from ..models import Member, MemberCreate
from ..security import TokenSession
from ..store import Db, Row

router = APIRouter(prefix="/members", tags=["members"])


@router.get("", response_model=list[Member])
async def list_members(session: TokenSession, db: Db) -> list[Row]:
    return db.where("members")


@router.post("", response_model=Member, status_code=201)
async def invite_member(member: MemberCreate, session: TokenSession, db: Db) -> Row:
    if db.where("members", email=member.email):
        raise HTTPException(409, "This address is invited already")
    return db.add("members", {**member.model_dump(), "joined": False})


@router.post("/{member_id}/reminders", status_code=204)
async def remind_member(member_id: int, session: TokenSession, db: Db) -> None:
    member = db.get("members", member_id)
    if member["joined"]:
        raise HTTPException(409, "This member has joined already")
    db.add("notifications", {"text": f"Reminded {member['email']}", "read": False})


@router.get("/{member_id}/activity")
async def read_activity(member_id: int, session: TokenSession, db: Db) -> list[str]:
    return [task["title"] for task in db.where("tasks", assignee_id=member_id)]
