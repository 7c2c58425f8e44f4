"""`setup`, from start to end."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import Presets
from browserbridge_cli.setup.bridge import running_bridge
from browserbridge_cli.setup.browser_step import (
    choose_browser,
    choose_folder,
    connect_browser,
    write_folder,
)
from browserbridge_cli.setup.clients_step import connect_clients
from browserbridge_cli.setup.dialogue import Dialogue
from browserbridge_cli.setup.first_call import prove_call
from browserbridge_cli.setup.installation import (
    SERVICE_LOG,
    Installation,
    changing,
    default_extension_folder,
    read_installation,
    save_installation,
)
from browserbridge_cli.setup.local_clients import LocalClient
from browserbridge_cli.setup.service_managers import ServiceManager, service_manager
from browserbridge_cli.setup.stored_settings import settings_to_store, storing
from browserbridge_cli.terminal import say
from browserbridge_cli.testpage import page_url
from browserbridge_shared.browser_list import OnlineBrowser
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings, default_home, load_settings


@dataclass(frozen=True)
class Choices:
    """None, and an empty field of `presets`, keep what an earlier run chose."""

    clients: list[LocalClient]
    service: bool | None
    foreground: bool
    wait_seconds: int
    browser: str | None
    extension_folder: Path | None
    presets: Presets


def run_setup(choices: Choices, dialogue: Dialogue) -> None:
    new_settings = settings_to_store(dialogue)
    with ExitStack() as stack:
        with changing(load_settings().home):
            with storing(new_settings, dialogue) as settings:
                installation = _installation(settings, choices)
                manager, is_missing = _manager(settings, installation, dialogue)
                child = stack.enter_context(running_bridge(settings, manager, dialogue))
            write_folder(settings, installation)
            dialogue.done("extension", f"written to {installation.extension_folder}")
            clients = connect_clients(settings, installation, choices.clients, dialogue)
            stays = child is None or choices.foreground
            if is_missing and not stays:
                stays = dialogue.asks("Keep the bridge running in this terminal afterwards?", True)
            browser = connect_browser(settings, installation, choices.wait_seconds, dialogue)
        if browser:
            _prove(settings, browser, clients, dialogue)
        elif choices.wait_seconds:
            dialogue.failed("browser", "none came. The folder pairs by itself for a week")
        _say_what_next(settings, clients, stays, bool(browser) and not dialogue.has_failed)
        if child and stays:
            say("The bridge is up in this terminal. Ctrl+C stops it.")
            if child.wait():
                raise CommandError(f"The bridge has stopped. See {settings.home / SERVICE_LOG}.")


def _installation(settings: Settings, choices: Choices) -> Installation:
    home = settings.home
    installation = read_installation(home) or Installation(
        extension_folder=default_extension_folder(home)
    )
    if choices.browser:
        choose_browser(settings, installation, choices.browser)
    if choices.extension_folder:
        choose_folder(settings, installation, choices.extension_folder)
    if choices.service is not None:
        installation.wants_service = choices.service
    installation.presets = Presets.model_validate(
        installation.presets.to_wire() | choices.presets.to_wire()
    )
    save_installation(home, installation)
    return installation


def _manager(
    settings: Settings, installation: Installation, dialogue: Dialogue
) -> tuple[ServiceManager | None, bool]:
    """The manager to use, and whether one is wanted but missing."""
    manager = service_manager(settings.home)
    if not installation.wants_service:
        if manager.is_installed():
            manager.remove()
            dialogue.done("service", f"removed from {manager.title}")
        return None, False
    if manager.is_available():
        return manager, False
    dialogue.left(
        "service",
        f"no service manager: {manager.title} does not run for this user. --foreground keeps the "
        "bridge running in this terminal",
    )
    return None, True


def _prove(
    settings: Settings, browser: OnlineBrowser, clients: list[LocalClient], dialogue: Dialogue
) -> None:
    callers: dict[str, str | None] = {client.title: client.name for client in clients}
    for caller, client in (callers or {"the owner": None}).items():
        try:
            prove_call(settings, client, browser.browser_instance_id)
            dialogue.done("call", f"the browser answered {caller}'s token")
        except CommandError as error:
            dialogue.failed("call", f"as {caller}: {error}")


def _is_form_served(settings: Settings) -> bool:
    """A bridge that the person started may have no test form."""
    with suppress(httpx2.HTTPError):
        return httpx2.get(page_url(settings), trust_env=False).is_success
    return False


def _say_what_next(
    settings: Settings, clients: list[LocalClient], stays: bool, is_ready: bool
) -> None:
    say("")
    if clients:
        titles = " or ".join(client.title for client in clients)
        page = page_url(settings)
        task = (
            f"Open {page} and book an evening workshop in Nairobi for Grace Hopper."
            if stays and _is_form_served(settings)
            else "Tell me what the page in my browser is about."
        )
        say(f"{'Ready. Start' if is_ready else 'Then start'} {titles} anew, and ask:")
        say(f"  {task}")
        say("The extension asks you before an agent gets a site of yours.")
    for client in clients:
        if client.note:
            say(client.note)
    if not stays:
        if clients:
            say("No service runs, so a client starts the bridge for as long as it is open.")
        say(f"For the other commands and the test form, first run {command('up --test-page')}.")
    say(f"If something does not work: {command('doctor')}. To undo: {command('uninstall')}.")
    if settings.home != default_home():
        say(f"Each command needs BROWSERBRIDGE_HOME set to {settings.home}, as this one had.")
