from typing import Annotated

import typer

from browserbridge_cli.agent_options import (
    BrowserOption,
    OriginOption,
    ScopeOption,
    describe,
    restrictions_of,
)
from browserbridge_shared.own_command import own_command


def approve(
    code: Annotated[str, typer.Argument(help="The code on the consent page.")],
    scope: ScopeOption = "act",
    browser: BrowserOption = None,
    origin: OriginOption = None,
) -> None:
    """Let in the OAuth client whose consent page shows this code, for every browser by default."""
    from browserbridge_cli.server_store import in_transaction
    from browserbridge_mcp.auth.oauth import consents

    restrictions = restrictions_of(scope, browser, origin)
    entry = in_transaction(lambda connection: consents.approve(connection, code, restrictions))
    print(f"Approved {entry.name}. It {describe(entry.restrictions)}.")
    print(f"To undo: {own_command()} token revoke {entry.id}")
