"""Each way to install gives a working command, with the extension inside."""

import asyncio
import json
import secrets
import shutil
import subprocess
import sys
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from browserbridge_cli.chromium import chromium_command
from tests.support.agent import text_of
from tests.support.extension_build import ROOT
from tests.support.polling import wait_until
from tests.support.processes import Process, clean_environment, free_port, is_listening

pytestmark = pytest.mark.timeout(900)


def run(*command, cwd=None, **environment):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=clean_environment(environment),
        capture_output=True,
        text=True,
        timeout=500,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """What a fresh clone would hold, were the working tree committed."""
    folder = tmp_path_factory.mktemp("checkout")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *identity, "commit", "--no-gpg-sign", "--no-verify", "-m", "Copy", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The `bin` of an environment with the locked run-time packages, and no test tool."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    lock = ROOT / "requirements.lock"
    run(folder / "bin" / "pip", "install", "--no-deps", "--no-compile", "-r", lock)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run(ROOT / "scripts" / "package", folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture
def pip(programs):
    run(programs / "pip", "uninstall", "--yes", "browserbridge")
    assert not (programs / "browserbridge").exists()
    return programs / "pip"


def check_it_works(programs, folder):
    """With nothing else on PATH, so with no Node."""
    command = programs / "browserbridge"
    environment = {
        "PATH": str(programs),
        "BROWSERBRIDGE_HOME": str(folder / "home"),
        **{f"{name}_PORT": str(free_port()) for name in ("WEBSOCKET", "MCP_HTTP", "TEST_PAGE")},
    }
    run(command, "extension", "unpacked", cwd=folder, **environment)
    manifest = json.loads((folder / "unpacked" / "manifest.json").read_text())
    for name in (manifest["background"]["service_worker"], manifest["action"]["default_popup"]):
        assert (folder / "unpacked" / name).stat().st_size > 0
    for browser in ("firefox", "safari"):
        run(command, "extension", browser, "--browser", browser, cwd=folder, **environment)
        manifest = json.loads((folder / browser / "manifest.json").read_text())
        for name in (*manifest["background"]["scripts"], "THIRD-PARTY-NOTICES.txt"):
            assert (folder / browser / name).stat().st_size > 0

    up = Process([str(command), "up", "--test-page"], folder / "up.log", environment)
    up.start()
    try:
        up.wait_until(lambda: " is up" in up.output(), "it was up")
        assert json.loads(run(command, "call", "list_browsers", cwd=folder, **environment))["ok"]
    finally:
        up.stop()


def check_setup_and_demo(programs, folder):
    """In a new home, where PATH has Chromium alone. So the command is not on it, nor is Node."""
    home = folder / "user"
    chromium = home / "bin" / "chromium"
    chromium.parent.mkdir(parents=True)
    # Debian's is a script that needs the usual tools.
    chromium.write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin exec {shutil.which("chromium")} "$@"\n')
    chromium.chmod(0o755)
    (home / ".cursor").mkdir()
    ports = {name: free_port() for name in ("WEBSOCKET", "MCP_HTTP", "TEST_PAGE")}
    as_user = ["env", "-i", f"HOME={home}", f"PATH={chromium.parent}"]
    as_user += [f"{name}_PORT={port}" for name, port in ports.items()]
    command = [*as_user, str(programs / "browserbridge")]

    assert "The demo passed." in run(*command, "demo", "--headless", cwd=home)

    extension = home / "BrowserBridge-unpacked"
    setup = Process([*command, "setup", "--no-service", "--yes"], home / "setup.log", {})
    arguments = [*chromium_command(home / "profile", extension), "--headless", "about:blank"]
    browser = Process(arguments, home / "chromium.log", {"HOME": str(home)})
    with ExitStack() as stack:
        setup.start()
        stack.callback(setup.stop)
        setup.wait_until(lambda: "Waiting for the browser" in setup.output(), "it named the step")
        assert str(extension) in setup.output()
        browser.start()
        stack.callback(browser.stop)
        wait_until(lambda: not setup.running, "setup to end", seconds=120)
        assert setup.stop() == 0, setup.output()
        assert "the browser answered Cursor's token" in setup.output()

        # With no service, the client's entry must start the bridge from this install.
        entry = json.loads((home / ".cursor" / "mcp.json").read_text())["mcpServers"]
        server = [entry["browserbridge"]["command"], *entry["browserbridge"]["args"]]
        assert Path(server[0]).parent == programs
        asyncio.run(reach_the_browser([*as_user, *server], home))

    run(*command, "uninstall", "--yes", cwd=home)
    assert not extension.exists()
    # The relay that the entry started ends by itself.
    wait_until(lambda: not is_listening(ports["WEBSOCKET"]), "the relay to end", seconds=60)


async def reach_the_browser(server, home):
    parameters = StdioServerParameters(command=server[0], args=server[1:], cwd=home)
    async with asyncio.timeout(100), Client(parameters) as client:
        while not json.loads(text_of(await client.call_tool("list_tabs", {})))["ok"]:  # noqa: ASYNC110
            await asyncio.sleep(0.5)


def test_from_the_checkout(checkout, programs, pip, tmp_path):
    run(pip, "install", checkout)
    check_it_works(programs, tmp_path)


def test_from_a_git_url(checkout, programs, pip, tmp_path):
    run(pip, "install", f"git+{checkout.as_uri()}")
    check_it_works(programs, tmp_path)
    check_setup_and_demo(programs, tmp_path)


def test_from_a_wheel_without_node(wheel, programs, pip, tmp_path):
    run(pip, "install", wheel, PATH=str(programs))
    check_it_works(programs, tmp_path)
    check_setup_and_demo(programs, tmp_path)


@pytest.mark.parametrize(
    ("server", "variable", "url"),
    [
        ("mcp", "BROWSERBRIDGE_DATABASE_URL", "postgresql://127.0.0.1:{port}/mcp"),
        ("relay", "BROWSERBRIDGE_RELAY_DATABASE_URL", "postgresql://127.0.0.1:{port}/relay"),
        ("relay", "BROWSERBRIDGE_NATS_URL", "nats://127.0.0.1:{port}"),
    ],
)
def test_a_cluster_setting_names_the_missing_extra(
    wheel, programs, pip, tmp_path, server, variable, url
):
    run(pip, "install", wheel)
    environment = {
        "BROWSERBRIDGE_HOME": str(tmp_path),
        "BROWSERBRIDGE_RELAY_DATABASE_URL": f"sqlite:///{tmp_path}/relay.sqlite",
        "BROWSERBRIDGE_PAIRING_TOKEN": secrets.token_hex(24),
        "MCP_HTTP_AUTH_TOKEN": secrets.token_hex(24),
        variable: url.format(port=free_port()),
    }
    done = subprocess.run(
        [programs / "browserbridge", server],
        cwd=tmp_path,
        env=clean_environment(environment),
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"browserbridge: {variable} needs BrowserBridge's `cluster`")


def test_building_without_node_names_the_remedy(checkout, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=checkout,
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode != 0
    assert "needs Node 20" in done.stderr
