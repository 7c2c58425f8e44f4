import typer


def doctor() -> None:
    """Check each hop from agent to browser, and name the broken one and its remedy."""
    import asyncio

    from rich.console import Console
    from rich.text import Text

    from browserbridge_cli.doctor_checks import check_hops
    from browserbridge_cli.setup.checks import check_installation
    from browserbridge_shared.settings import load_settings

    console = Console(soft_wrap=True, highlight=False)
    findings = asyncio.run(check_hops())
    if findings[0].ok:
        findings += check_installation(load_settings())
    for finding in findings:
        verdict = ("ok     ", "green") if finding.ok else ("BROKEN ", "bold red")
        # Labels come from browsers, and must not steer the terminal.
        detail = "".join(char if char.isprintable() else "?" for char in finding.detail)
        console.print(Text.assemble(verdict, (f"{finding.hop:<11}", "bold"), detail))
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)
