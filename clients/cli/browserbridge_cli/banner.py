"""What `up` prints. It names the commands that show the tokens, because it may go to a log."""

from browserbridge_cli.testpage import page_url
from browserbridge_shared.own_command import is_in_container, own_command
from browserbridge_shared.settings import Settings


def banner(settings: Settings, test_page: bool) -> str:
    command = own_command()
    if is_in_container():
        get_extension = [
            f"{command} extension /data/extension",
            "docker compose cp bridge:/data/extension/. ./browserbridge-extension",
        ]
    else:
        get_extension = [f"{command} extension ./browserbridge-extension"]

    setup = f"{command} setup --no-service"
    public = settings.public_url
    lines = [
        "BrowserBridge is up.",
        f"  Relay       {settings.websocket_url}",
        f"  MCP server  {settings.mcp_url}",
        *([f"  Public URL  {public}{settings.mcp_http_path}"] if public else []),
        *([f"  Test page   {page_url(settings)}"] if test_page else []),
        "",
        *([] if is_in_container() else [f"For this computer's browser and clients: {setup}"]),
        "Next, in another terminal:" if is_in_container() else "Or by hand, in another terminal:",
        "  1. Write the extension:",
        *(f"       {line}" for line in get_extension),
        "  2. At chrome://extensions, turn on Developer mode, and Load unpacked that folder.",
        "  3. On the page that opens, pair with what this prints:",
        f"       {command} pair",
        "  4. Open a site, run this, and press Alt+Shift+Q in the browser to allow it:",
        f"       {command} call observe",
        "  5. Print the set-up for your MCP client, or just a token for it:",
        f"       {command} config claude-code    # or cursor, codex, ...: see --help",
        f"       {command} token create NAME",
        "The two shared tokens, for a browser and for a client:",
        f"  {command} token show pairing",
        f"  {command} token show owner",
        f"If something does not work: {command} doctor",
    ]
    return "\n".join(lines)
