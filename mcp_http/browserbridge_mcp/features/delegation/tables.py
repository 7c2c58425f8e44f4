from sqlalchemy import Boolean, Column, Double, String, Table, Text

from browserbridge_mcp.store.database import metadata

tasks = Table(
    "tasks",
    metadata,
    Column("id", String, primary_key=True),
    Column("agent_id", String, nullable=False, index=True),
    Column("scope", String, nullable=False),
    Column("state", String, nullable=False),
    # Both as JSON, because PostgreSQL's text cannot hold every character.
    Column("report", Text, nullable=False),
    # The caller's answer to a question, until the task's node has picked it up.
    Column("reply", Text),
    Column("abort_asked", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    # When its node was last heard from, or else when it ended.
    Column("seen_at", Double, nullable=False),
)
