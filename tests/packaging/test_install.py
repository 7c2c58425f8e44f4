"""Each way to install gives a working command, with the extension inside."""

import json
import secrets
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support.extension_build import ROOT
from tests.support.processes import Process, clean_environment, free_port

pytestmark = pytest.mark.timeout(600)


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


def test_from_the_checkout(checkout, programs, pip, tmp_path):
    run(pip, "install", checkout)
    check_it_works(programs, tmp_path)


def test_from_a_git_url(checkout, programs, pip, tmp_path):
    run(pip, "install", f"git+{checkout.as_uri()}")
    check_it_works(programs, tmp_path)


def test_from_a_wheel_without_node(wheel, programs, pip, tmp_path):
    run(pip, "install", wheel, PATH=str(programs))
    check_it_works(programs, tmp_path)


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
