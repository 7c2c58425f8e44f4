from secrets import token_urlsafe

from fastapi import APIRouter, HTTPException, Response

from ..models import Login, Tokens
from ..security import SESSION_COOKIE, TokenSession
from ..store import Db

router = APIRouter(prefix="/auth", tags=["auth"])


@router.post("/login")
async def login(body: Login, response: Response, db: Db) -> Tokens:
    users = db.where("users", email=body.email, password=body.password)
    if not users:
        raise HTTPException(401, "Wrong email or password")
    secrets = {name: token_urlsafe(24) for name in ("token", "api_key", "cookie")}
    db.add("sessions", {"user_id": users[0]["id"], **secrets})
    response.set_cookie(SESSION_COOKIE, secrets["cookie"], httponly=True)
    return Tokens(access_token=secrets["token"], api_key=secrets["api_key"])


@router.get("/me")
async def read_me(session: TokenSession, db: Db) -> dict[str, str]:
    return {"email": db.get("users", session["user_id"])["email"]}


@router.post("/logout", status_code=204)
async def logout(session: TokenSession, response: Response, db: Db) -> None:
    db.remove("sessions", session["id"])
    response.delete_cookie(SESSION_COOKIE)
