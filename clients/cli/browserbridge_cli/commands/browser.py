import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from browserbridge_cli.commands.preset_options import (
    AllowOption,
    AllowScriptsOption,
    LabelOption,
    NoPromptOption,
    presets_of,
)
from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import command

if TYPE_CHECKING:
    from browserbridge_cli.browser_profiles.profile import Record

DEFAULT_NAME = "default"


class StartByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] != "--help"):
            args = ["start", *args]
        elif args[0] not in (*self.commands, "--help"):
            # Not started, since it may be a mistyped command.
            raise CommandError(
                f"browser takes start, list, stop or remove, and not {args[0]!r}. To launch a "
                f"named browser, run {command('browser start NAME')}."
            )
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=StartByDefault,
    help="Launch a separate browser for agents, already paired. Alone, it means `browser start`.",
)


@app.command()
def start(
    name: Annotated[str, typer.Argument(help="The profile. It keeps its logins.")] = DEFAULT_NAME,
    browser: Annotated[
        Literal["chromium", "firefox"] | None,
        typer.Option(help="For a new profile. The default is chromium."),
    ] = None,
    program: Annotated[
        str | None, typer.Option(metavar="PATH", help="The browser's program, if it is not found.")
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Show no window, and refuse what needs a prompt.")
    ] = False,
    label: LabelOption = None,
    allow: AllowOption = None,
    allow_scripts: AllowScriptsOption = None,
    no_prompt: NoPromptOption = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Forget the options of earlier starts. Logins stay.")
    ] = False,
    pair_again: Annotated[
        bool, typer.Option("--pair-again", help="Pair under a new id. Logins stay.")
    ] = False,
) -> None:
    """Start a browser, wait until it is online, and print its id.

    The profile remembers each option except --headless, until that option is given again.
    """
    from browserbridge_cli.browser_profiles.launching import Options, launch
    from browserbridge_cli.browser_profiles.profile import Profile
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    presets = presets_of(label, allow, allow_scripts, no_prompt)
    options = Options(browser, program, presets, headless, reset, pair_again)
    record = launch(settings, Profile(settings, name), options)
    print(record.browser_id, flush=True)
    print(*_notes(name, record), sep="\n", file=sys.stderr)


def _notes(name: str, record: "Record") -> list[str]:
    from browserbridge_cli.chromium import is_root

    presets = record.presets
    notes = [f"{name} is online. {command(f'browser stop {name}')} closes it."]
    notes.append("While another browser is online too, each call must name one, by ID or label.")
    if presets.allow:
        notes.append("Sites: " + ", ".join(f"{one.origin}={one.level}" for one in presets.allow))
    if presets.allow_scripts:
        notes.append("Scripts: " + ", ".join(presets.allow_scripts))
    if record.headless or presets.no_prompt:
        notes.append(
            "It shows no prompts, so agents reach only the sites that were granted in its window "
            "or with --allow ORIGIN=act."
        )
    if record.kind == "chromium" and is_root():
        notes.append("As root, Chromium runs without its sandbox. Prefer another user.")
    return notes


@app.command("list")
def list_browsers() -> None:
    """List the profiles, and which of them run."""
    from browserbridge_cli.browser_profiles.presence import online_among
    from browserbridge_cli.browser_profiles.processes import find_browser
    from browserbridge_cli.browser_profiles.profile import Profile, profile_names
    from browserbridge_cli.terminal import say
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    profiles = [Profile(settings, name) for name in profile_names(settings)]
    rows = [(each, record, find_browser(each)) for each in profiles if (record := each.read())]
    if not rows:
        print(f"There is no profile. {command('browser start NAME')} makes one.", file=sys.stderr)
        return
    running = [record.browser_id for _, record, process in rows if process]
    try:
        online = online_among(settings, running) if running else set()
    except CommandError as error:
        print(error, file=sys.stderr)
        online = set()
    width = max(len("NAME"), *(len(profile.name) for profile in profiles))
    say(f"{'NAME':{width}}  {'BROWSER':8}  {'STATE':7}  {'MODE':8}  {'ID':13}  LABEL")
    for profile, record, process in rows:
        state, mode = "stopped", "-"
        if process:
            state = "online" if record.browser_id in online else "offline"
            mode = "headless" if record.headless else "windowed"
        say(
            f"{profile.name:{width}}  {record.kind:8}  {state:7}  {mode:8}  "
            f"{record.browser_id:13}  {record.presets.label}"
        )


@app.command()
def stop(
    name: Annotated[str | None, typer.Argument(show_default=DEFAULT_NAME)] = None,
    every: Annotated[bool, typer.Option("--all", help="Stop every profile's browser.")] = False,
) -> None:
    """Close a browser, after it has saved its logins."""
    from browserbridge_cli.browser_profiles import processes
    from browserbridge_cli.browser_profiles.profile import Profile
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    if every and name is not None:
        raise CommandError("Give a name or --all, and not both.")
    if every:
        stopped = processes.stop_all(settings)
        print(f"Stopped {', '.join(stopped)}." if stopped else "No browser was running.")
        return
    profile = Profile.existing(settings, DEFAULT_NAME if name is None else name)
    was_running = processes.stop(profile)
    print(f"Stopped {profile.name}." if was_running else f"{profile.name} was not running.")


@app.command()
def remove(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Close a browser, revoke its pairing, and erase its profile with its logins."""
    import shutil

    from browserbridge_cli.browser_profiles import processes
    from browserbridge_cli.browser_profiles.profile import Profile
    from browserbridge_cli.pairing import revoke_if_live
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    profile = Profile.existing(settings, name)
    if not (yes or sys.stdin.isatty()):
        raise CommandError(f"This erases the logins of {name}. Add --yes to go on.")
    if not yes:
        typer.confirm(f"Erase {profile.folder}, with its logins?", abort=True)
    with profile.locked():
        record = profile.read()
        if browser := processes.find_browser(profile):
            processes.close(browser)
        if record:
            revoke_if_live(settings, record.browser_id)
        shutil.rmtree(profile.folder)
    print(f"Removed {name}.")
