from typing import Annotated

from fastapi import Depends, HTTPException, Security
from fastapi.security import APIKeyCookie, APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from .store import Db, Row, Store

SESSION_COOKIE = "planner_session"

bearer_scheme = HTTPBearer()
api_key_scheme = APIKeyHeader(name="X-API-Key")
cookie_scheme = APIKeyCookie(name=SESSION_COOKIE)


def _session(db: Store, **credential: str) -> Row:
    if sessions := db.where("sessions", **credential):
        return sessions[0]
    raise HTTPException(401, "Invalid credentials")


def require_token(
    db: Db, credentials: Annotated[HTTPAuthorizationCredentials, Depends(bearer_scheme)]
) -> Row:
    return _session(db, token=credentials.credentials)


def require_api_key(db: Db, key: Annotated[str, Security(api_key_scheme)]) -> Row:
    return _session(db, api_key=key)


def require_cookie(db: Db, cookie: Annotated[str, Depends(cookie_scheme)]) -> Row:
    return _session(db, cookie=cookie)


TokenSession = Annotated[Row, Depends(require_token)]
CookieSession = Annotated[Row, Depends(require_cookie)]
