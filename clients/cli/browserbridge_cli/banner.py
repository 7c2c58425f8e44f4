"""What `up` prints. It names the commands that show the tokens, because it may go to a log."""

import os
import shlex
import shutil
import sys

from browserbridge_cli.testpage import page_origin
from browserbridge_shared.settings import Settings


def banner(settings: Settings, test_page: bool) -> str:
    # Our Dockerfile sets this.
    if os.environ.get("container") == "browserbridge":  # noqa: SIM112
        command = "docker compose exec bridge browserbridge"
        get_extension = [
            f"{command} extension /data/extension",
            "docker compose cp bridge:/data/extension/. ./browserbridge-extension",
        ]
    else:
        command = _own_command()
        get_extension = [f"{command} extension ./browserbridge-extension"]

    lines = [
        "BrowserBridge is up.",
        f"  Relay       {settings.websocket_url}",
        f"  MCP server  {settings.mcp_url}",
        *([f"  Test page   {page_origin(settings)}/test.html"] if test_page else []),
        "",
        "Next, in another terminal:",
        "  1. Write the extension:",
        *(f"       {line}" for line in get_extension),
        "  2. At chrome://extensions, turn on Developer mode, and Load unpacked that folder.",
        "  3. Give its set-up page the relay's URL and the pairing token, and start it:",
        f"       {command} token show pairing",
        "  4. Open a site, and allow it in the extension's popup.",
        "  5. Give your MCP client the server's URL and the owner's bearer token:",
        f"       {command} token show owner",
        f"If something does not work: {command} doctor",
    ]
    return "\n".join(lines)


def _own_command() -> str:
    """After `scripts/run`, `browserbridge` is not on PATH."""
    program = sys.argv[0]
    if program.endswith("__main__.py"):
        return f"{shlex.quote(sys.executable)} -m browserbridge_cli"
    on_path = shutil.which("browserbridge")
    if not os.path.isfile(program) or (on_path and os.path.samefile(on_path, program)):
        return "browserbridge"
    return shlex.quote(os.path.normpath(program))
