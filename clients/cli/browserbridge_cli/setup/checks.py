"""What `doctor` says of the parts that `setup` made."""

from sqlalchemy import Connection

from browserbridge_cli.errors import CommandError
from browserbridge_cli.finding import Finding
from browserbridge_cli.server_store import in_transaction
from browserbridge_cli.setup.bridge import is_up
from browserbridge_cli.setup.client_agents import agent_of, has_working_token
from browserbridge_cli.setup.client_entries import is_current, is_ours
from browserbridge_cli.setup.installation import SERVICE_LOG, Installation, read_installation
from browserbridge_cli.setup.local_clients import LocalClient, local_clients
from browserbridge_cli.setup.service_managers import service_manager
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings


def check_installation(settings: Settings) -> list[Finding]:
    try:
        installation = read_installation(settings.home)
    except CommandError as error:
        return [Finding("setup", False, str(error))]
    if installation is None:
        return []
    findings = []
    if (manager := service_manager(settings.home)).is_installed():
        is_bridge_up = is_up(settings.without_env_file)
        detail = (
            f"{manager.title} starts the bridge when you log in"
            if is_bridge_up
            else f"It has stopped, or runs with earlier settings. {command('setup')} starts it "
            f"anew. Its log is {settings.home / SERVICE_LOG}."
        )
        findings.append(Finding("service", is_bridge_up, detail))
    if not (installation.extension_folder / "manifest.json").is_file():
        detail = (
            f"{installation.extension_folder} is gone, and the browser drops the extension at its "
            f"next start. {command('setup')} writes it again."
        )
        findings.append(Finding("extension", False, detail))
    for name in installation.agents:
        client = local_clients()[name]
        if client.is_installed():
            findings.append(_check_client(settings, installation, client))
    return findings


def _check_client(settings: Settings, installation: Installation, client: LocalClient) -> Finding:
    home = settings.home

    def problem(connection: Connection) -> str | None:
        agent = agent_of(connection, installation, client.name)
        if not is_ours(entry, home, client):
            # The person removed it, or wrote another.
            return "Its entry is gone" if agent else None
        if not is_current(entry, home, client):
            return "Its entry starts another install"
        if agent is None:
            return "Its token was revoked"
        if not has_working_token(connection, home, client.name, agent):
            return "Its token is lost, or has expired"
        return None

    try:
        entry = client.read_config().entry
        cause = in_transaction(problem, settings)
    except CommandError as error:
        return Finding("client", False, f"{client.title}: {error}")
    if cause:
        remedy = command(f"setup --client {client.name}")
        return Finding("client", False, f"{client.title}: {cause}. {remedy} repairs it.")
    state = "has its entry and token" if is_ours(entry, home, client) else "no longer has access"
    return Finding("client", True, f"{client.title} {state}")
