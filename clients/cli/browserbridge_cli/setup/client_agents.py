"""Each local client's agent, and the private file that holds its token."""

from functools import partial
from itertools import count
from pathlib import Path

from sqlalchemy import Connection

from browserbridge_cli.private_files import replace_file
from browserbridge_cli.server_store import in_transaction
from browserbridge_cli.setup.installation import Installation, read_installation, token_file
from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.registry import AgentRecord, Restrictions
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.settings import Settings


def agent_of(connection: Connection, installation: Installation, client: str) -> AgentRecord | None:
    """None if it has none yet, or if the person has revoked it."""
    agent_id = installation.agents.get(client)
    return next(iter(registry.named(connection, agent_id)), None) if agent_id else None


def has_working_token(connection: Connection, home: Path, client: str, agent: AgentRecord) -> bool:
    try:
        token = token_file(home, client).read_text("utf-8-sig", "replace").strip()
    except OSError:
        return False
    identity = registry.identity_of(connection, secret_hash(token))
    return identity is not None and identity.id == agent.id and not agent.has_expired()


def provide_agent(
    connection: Connection, home: Path, installation: Installation, client: str
) -> AgentRecord:
    """A lost or expired token is replaced, and the agent keeps its id and so its grants."""
    agent = agent_of(connection, installation, client)
    if agent and has_working_token(connection, home, client, agent):
        token_file(home, client).chmod(0o600)
        return agent
    if agent:
        agent, token = registry.renew(connection, agent.id, registry.NEVER)
    else:
        # A token that the person made under the client's name may be in use elsewhere.
        names = (client if number == 1 else f"{client}-{number}" for number in count(1))
        name = next(name for name in names if not registry.named(connection, name))
        token = registry.create_token(connection, name, Restrictions(), registry.NEVER)
        agent = registry.find(connection, name)
    replace_file(token_file(home, client), f"{token}\n".encode())
    return agent


def end_agent(settings: Settings, client: str, agent_id: str) -> None:
    in_transaction(partial(registry.remove, agent_id=agent_id), settings)
    token_file(settings.home, client).unlink(missing_ok=True)


def store_renewed_token(home: Path, agent: AgentRecord, token: str) -> Path | None:
    """The file that now holds it, if the agent is a local client's."""
    installation = read_installation(home)
    for client, agent_id in installation.agents.items() if installation else ():
        if agent_id == agent.id:
            replace_file(token_file(home, client), f"{token}\n".encode())
            return token_file(home, client)
    return None
