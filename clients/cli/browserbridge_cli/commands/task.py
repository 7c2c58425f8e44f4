from typing import Annotated, Literal

import typer

Mode = Literal["ask", "act"]


def task(
    goal: Annotated[str, typer.Argument(metavar="TASK", help="What to find out, or to do.")],
    mode: Annotated[Mode, typer.Option(help="ask only reads; act may click and type.")] = "ask",
    tab: Annotated[int | None, typer.Option(metavar="ID", help="Keep to this tab.")] = None,
    browser: Annotated[
        str | None, typer.Option(metavar="ID", help="The browser, when several are online.")
    ] = None,
    max_steps: Annotated[int | None, typer.Option(metavar="N", help="25 by default.")] = None,
) -> None:
    """Hand a task to the server's model, and print its answer. Exits with 1 if it failed."""
    from browserbridge import Client
    from browserbridge_cli.task_progress import run_task

    arguments = {"tabId": tab, "browserInstanceId": browser, "maxSteps": max_steps}
    # The task starts in the tab that `call` is in.
    with Client(conversation=False) as client:
        print(run_task(client, {"task": goal, "mode": mode, **arguments}))
