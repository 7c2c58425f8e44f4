"""`pair` as a person runs it, and what `doctor` says of a paired browser."""

import asyncio

from tests.support.paired_browser import PairedBrowser
from tests.support.scripted_browser import ScriptedBrowser, ok


def test_pairing_needs_the_relay_and_leaves_nothing_behind(cli):
    done = cli.run("pair")
    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot reach the relay" in done.stderr
    assert "held no store" in done.stderr
    assert cli.output("pair", "list") == ""
    assert "--url must look like" in cli.refusal("pair", "--url", "https://relay.example")


async def test_a_browser_is_paired_listed_checked_and_revoked(cli):
    async def run(*arguments):
        return await asyncio.to_thread(cli.run, *arguments)

    public_url = f"http://localhost:{cli.settings['MCP_HTTP_PORT']}"
    cli.settings["BROWSERBRIDGE_PUBLIC_URL"] = public_url
    with cli.serving("up"):
        (text,) = (await run("pair")).stdout.splitlines()
        browser = PairedBrowser(text)
        browser.answers("list_tabs", ok(tabs=[]))
        await browser.join()
        (row,) = (await run("pair", "list")).stdout.splitlines()[1:]
        assert row.startswith(f"{browser.id}  paired") and row.endswith(f"Label of {browser.id}")

        other = ScriptedBrowser("other")
        other.answers("list_tabs", ok(tabs=[]))
        await other.connect(
            browser.sealer.invitation.url, (cli.home / "pairing-token").read_text().strip()
        )
        await run("call", "list_tabs", '{"browserInstanceId": "other"}')
        await other.disconnect()
        checked = await run("doctor")
        # Its probe has not made the paired browser the owner's last one.
        assert "browser_unavailable" in (await run("call", "list_tabs")).stdout
        (fault,) = [line for line in checked.stdout.splitlines() if "BROKEN" in line]
        assert "Browser other is offline" in fault
        await run("call", "list_tabs", f'{{"browserInstanceId": "{browser.id}"}}')
        checked = await run("doctor")
        assert checked.returncode == 0, checked.stdout
        assert "offers OAuth" in checked.stdout and "sealing allows" in checked.stdout
        now = browser.now
        browser.now = lambda: now() + 600_000
        cli.settings["BROWSERBRIDGE_PUBLIC_URL"] = (
            f"http://localhost:{cli.settings['WEBSOCKET_PORT']}"
        )
        lines = (await run("doctor")).stdout.splitlines()
        assert [line[7:18].strip() for line in lines if "BROKEN" in line] == ["public URL", "clock"]

        assert "is not paired" in (await run("pair", "revoke", "p000000000000")).stderr
        assert (await run("pair", "revoke", browser.id)).returncode == 0
        assert await browser.peer.close_code() == 4002
