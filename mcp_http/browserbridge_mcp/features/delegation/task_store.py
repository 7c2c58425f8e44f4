"""Tasks in the store, through which any node can watch, answer and abort them."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from browserbridge_mcp.auth.identity import OWNER, Identity
from browserbridge_mcp.features.delegation.report import UNFINISHED, Report, State, TaskStatus
from browserbridge_mcp.store.tables import agents, tasks
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json, parse_json
from browserbridge_shared.store import Store

ID_PREFIX = "task-"
# A task whose node has been silent for this long is interrupted.
LEASE_SECONDS = 20
KEPT_SECONDS = 3600
KEPT_PER_AGENT = 50
RUNNING_PER_AGENT = 4
RUNNING_IN_ALL = 64

_LOCK = "tasks"
_row = tasks.c
_is_unfinished = _row.state.in_(UNFINISHED)


@dataclass(frozen=True)
class TaskSignals:
    """What a running task reads from the store to learn whether it may go on."""

    is_unfinished: bool
    is_authorized: bool = True
    abort_asked: bool = False
    reply: str | None = None


class TaskStore:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._clock = clock

    async def add(self, agent: Identity) -> str:
        task_id = ID_PREFIX + secrets.token_hex(8)

        def write(connection: Connection) -> None:
            self._interrupt_expired(connection)
            owners = connection.scalars(select(_row.agent_id).where(_is_unfinished)).all()
            if owners.count(agent.id) >= RUNNING_PER_AGENT:
                raise _too_many(f"An agent may have {RUNNING_PER_AGENT}", ", or call abort_run")
            if len(owners) >= RUNNING_IN_ALL:
                raise _too_many(f"All agents together may have {RUNNING_IN_ALL}", "")
            ended = select(_row.id).where(_row.agent_id == agent.id, ~_is_unfinished)
            oldest = ended.order_by(_row.seen_at.desc()).offset(KEPT_PER_AGENT - 1)
            connection.execute(delete(tasks).where(_row.id.in_(oldest)))
            now = self._clock()
            own = {"id": task_id, "agent_id": agent.id, "scope": agent.scope, "abort_asked": False}
            progress = _progress(State.RUNNING, Report())
            connection.execute(insert(tasks).values(**own, **progress, started_at=now, seen_at=now))

        await self._store.write(_LOCK, write)
        return task_id

    async def find(self, agent: Identity, task_id: str) -> TaskStatus:
        found = await self._statuses(self._own(agent) & _is_task(task_id))
        if not found:
            raise _not_found()
        return found[0]

    async def listing(self, agent: Identity) -> list[TaskStatus]:
        return await self._statuses(self._own(agent))

    async def reply(self, agent: Identity, task_id: str, answer: str) -> None:
        def write(connection: Connection) -> None:
            self._interrupt_expired(connection)
            row = connection.execute(
                select(tasks).where(self._own(agent), _is_task(task_id))
            ).first()
            if row is None:
                raise _not_found()
            if row.scope == "act" and agent.scope != "act":
                message = "Your token can only read, so it cannot steer a task that acts."
                raise BridgeError(ErrorCode.PERMISSION_DENIED, message)
            if row.state != State.INPUT_REQUIRED:
                raise no_question(f"The task has no open question: its state is {row.state}.")
            values = {"state": State.RUNNING, "reply": dump_json(answer)}
            connection.execute(update(tasks).where(_row.id == task_id).values(values))

        await self._store.write(_LOCK, write)

    async def ask_to_abort(self, agent: Identity, task_id: str) -> None:
        change = update(tasks).where(self._own(agent), _is_task(task_id)).values(abort_asked=True)
        await self._store.write(_LOCK, lambda connection: connection.execute(change))

    async def save(self, task_id: str, state: State, report: Report) -> None:
        await self._renew(task_id, reply=None, **_progress(state, report))

    async def keep_alive(self, task_id: str) -> None:
        await self._renew(task_id)

    async def signals(self, task_id: str) -> TaskSignals:
        query = (
            select(_row.agent_id, _row.abort_asked, _row.reply, agents.c.expires_at)
            .outerjoin_from(tasks, agents, agents.c.id == _row.agent_id)
            .where(_row.id == task_id, _is_unfinished)
        )
        row = await self._store.read(lambda connection: connection.execute(query).first())
        if row is None:
            return TaskSignals(is_unfinished=False)
        is_authorized = row.agent_id == OWNER.id or (row.expires_at or 0) > self._clock()
        return TaskSignals(
            True, is_authorized, row.abort_asked, row.reply and parse_json(row.reply)
        )

    async def forget(self, task_id: str) -> None:
        gone = delete(tasks).where(_row.id == task_id)
        await self._store.write(_LOCK, lambda connection: connection.execute(gone))

    async def sweep(self) -> None:
        def write(connection: Connection) -> None:
            self._interrupt_expired(connection)
            connection.execute(delete(tasks).where(_row.seen_at <= self._clock() - KEPT_SECONDS))

        await self._store.write(_LOCK, write)

    async def _renew(self, task_id: str, **values: Any) -> None:
        """Extends the lease, unless the task has ended: an interrupted task must stay so."""
        change = update(tasks).where(_row.id == task_id, _is_unfinished)
        change = change.values(seen_at=self._clock(), **values)
        await self._store.write(_LOCK, lambda connection: connection.execute(change))

    async def _statuses(self, condition: ColumnElement[bool]) -> list[TaskStatus]:
        query = select(tasks, self._lease_expired().label("is_silent")).where(condition)
        query = query.order_by(_row.started_at)
        rows = await self._store.read(lambda connection: connection.execute(query).all())
        if any(row.is_silent for row in rows):
            await self._store.write(_LOCK, self._interrupt_expired)
            rows = await self._store.read(lambda connection: connection.execute(query).all())
        return list(map(_status, rows))

    def _own(self, agent: Identity) -> ColumnElement[bool]:
        return (_row.agent_id == agent.id) & (_row.seen_at > self._clock() - KEPT_SECONDS)

    def _lease_expired(self) -> ColumnElement[bool]:
        return _is_unfinished & (_row.seen_at <= self._clock() - LEASE_SECONDS)

    def _interrupt_expired(self, connection: Connection) -> None:
        expired = update(tasks).where(self._lease_expired())
        connection.execute(expired.values(state=State.INTERRUPTED, reply=None))


def no_question(cause: str) -> BridgeError:
    return BridgeError(
        ErrorCode.INVALID_TOOL_INPUT,
        f"{cause} respond answers only input_required. Permission is for the person alone to give, "
        "in the browser: wait with get_run.",
    )


def _is_task(task_id: str) -> ColumnElement[bool]:
    # PostgreSQL refuses a query with a NUL in it.
    return _row.id == task_id.replace("\0", " ")


def _progress(state: State, report: Report) -> dict[str, str]:
    return {"state": state, "report": dump_json(asdict(report))}


def _status(row: Row[Any]) -> TaskStatus:
    return TaskStatus(row.id, State(row.state), Report(**json.loads(row.report)), row.started_at)


def _not_found() -> BridgeError:
    message = "You have no such task, or it ended over an hour ago. get_run alone lists your runs."
    return BridgeError(ErrorCode.RUN_NOT_FOUND, message)


def _too_many(limit: str, advice: str) -> BridgeError:
    message = f"{limit} unfinished tasks. Nothing started: wait for one to end{advice}."
    return BridgeError(ErrorCode.RATE_LIMITED, message)
