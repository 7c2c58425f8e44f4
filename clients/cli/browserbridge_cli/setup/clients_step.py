"""Finds the installed clients, asks about each, and connects those that are wanted."""

from functools import partial

from browserbridge_cli.client_setups import SETUPS, find_setup
from browserbridge_cli.errors import CommandError
from browserbridge_cli.server_store import in_transaction
from browserbridge_cli.setup.client_agents import agent_of, end_agent, provide_agent
from browserbridge_cli.setup.client_entries import add_entry, is_ours
from browserbridge_cli.setup.dialogue import Dialogue
from browserbridge_cli.setup.installation import Installation, save_installation
from browserbridge_cli.setup.local_clients import LocalClient, local_clients
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings


def named_clients(spellings: list[str]) -> list[LocalClient]:
    clients, found = local_clients(), {}
    for spelling in spellings:
        name = find_setup(spelling)
        if name is None:
            raise CommandError(f"--client: {spelling[:40]!r} is not one of {', '.join(clients)}.")
        if name not in clients:
            raise CommandError(
                f"--client: {SETUPS[name].title} has no file that `setup` could change. See "
                f"{command(f'config {name}')}."
            )
        found[name] = clients[name]
    return list(found.values())


def connect_clients(
    settings: Settings, installation: Installation, named: list[LocalClient], dialogue: Dialogue
) -> list[LocalClient]:
    """With `named`, no other client is added. Those of earlier runs are always repaired."""
    connected = []
    names = [client.name for client in named]
    found = [each for each in local_clients().values() if each.name in names or each.is_installed()]
    if not found:
        dialogue.left("clients", f"none was found. For another one, see {command('config --help')}")
    for client in found:
        if names and client.name not in (*names, *installation.agents):
            continue
        if not client.is_installed():
            dialogue.left(client.title, "was not found. Its entry is written for when it is there")
        try:
            if client.name in names or _is_wanted(settings, installation, client, named, dialogue):
                _connect(settings, installation, client, dialogue)
                connected.append(client)
        except CommandError as error:
            dialogue.failed(client.title, str(error))
    return connected


def _is_wanted(
    settings: Settings,
    installation: Installation,
    client: LocalClient,
    named: list[LocalClient],
    dialogue: Dialogue,
) -> bool:
    entry = client.read_config().entry
    remedy = command(f"setup --client {client.name}")
    if entry is not None and not is_ours(entry, settings.home, client):
        if not named and dialogue.asks(
            f"Replace your browserbridge entry in {client.title}?", False
        ):
            return True
        dialogue.left(client.title, f"has a browserbridge entry of yours. {remedy} replaces it")
        return False
    if client.name not in installation.agents:
        if dialogue.agrees(f"Add BrowserBridge to {client.title}?", True):
            return True
        dialogue.left(client.title, f"was found. {remedy} adds BrowserBridge to it")
        return False
    if in_transaction(partial(agent_of, installation=installation, client=client.name), settings):
        return True
    # Somebody ended its access on purpose, which `--yes` does not undo.
    if not named and dialogue.asks(f"{client.title}'s token was revoked. Make a new one?", False):
        return True
    dialogue.left(client.title, f"its token was revoked. {remedy} gives it a new one")
    return False


def _connect(
    settings: Settings, installation: Installation, client: LocalClient, dialogue: Dialogue
) -> None:
    home = settings.home
    # A file that cannot be read is refused before any agent is made.
    entry = client.read_config().entry
    is_replacing = entry is not None and not is_ours(entry, home, client)
    agent = in_transaction(
        lambda connection: provide_agent(connection, home, installation, client.name), settings
    )
    is_first = client.name not in installation.agents
    installation.agents[client.name] = agent.id
    if entry and is_replacing:
        installation.replaced_entries[client.name] = entry
    save_installation(home, installation)
    try:
        verb = "added to" if add_entry(home, client) else "already in"
    except CommandError as error:
        if is_first:
            end_agent(settings, client.name, installation.agents.pop(client.name))
            save_installation(home, installation)
        by_hand = command(f"config {client.name}")
        raise CommandError(f"{error} To add an entry by hand, see {by_hand}.") from None
    dialogue.done(client.title, f"{verb} {client.config}, as the agent {agent.name}")
    if is_replacing:
        detail = "that agent is asked for each site anew. `uninstall` puts your own entry back"
        dialogue.left(client.title, detail)
