from typing import Annotated

import typer

from browserbridge_cli.errors import CommandError


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Show no window.")] = False,
) -> None:
    """Start everything with a throwaway browser, and fill in the test page through MCP."""
    from browserbridge_cli.chromium import has_screen
    from browserbridge_cli.demo.environment import demo_environment
    from browserbridge_cli.demo.script import DemoScript
    from browserbridge_cli.services import run_until_signal

    if not (headless or has_screen()):
        raise CommandError("There is no screen to show a browser on. Add --headless.")

    async def run() -> None:
        async with demo_environment(headless) as environment:
            await DemoScript(environment, pause_seconds=0 if headless else 0.7).run()

    if not run_until_signal(run()):
        raise CommandError("The demo was interrupted.")
