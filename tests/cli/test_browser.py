"""`browserbridge browser`, with real browsers. The site says what each of them sent."""

import json
import re
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from browserbridge_cli.browser_profiles.processes import find_browser
from browserbridge_cli.browser_profiles.profile import Profile
from browserbridge_cli.unpacked_extension import BUILD_ID_FILE
from browserbridge_shared.settings import Settings
from tests.support.bridge import WHILE_STARTING
from tests.support.command import Command
from tests.support.display import virtual_display
from tests.support.extension_build import ROOT, fresh_build
from tests.support.polling import wait_until
from tests.support.processes import clean_environment
from tests.support.site import Site

slow = pytest.mark.slow
either_browser = pytest.mark.parametrize("kind", ["chromium", "firefox"])
LOGINS = {"session=1", "lasting=2", "stored=3"}

# A lasting profile fetches updates. These stand in front of the real programs, and keep them on
# this machine.
OFFLINE = {
    "chromium": """exec {program} --no-proxy-server --disable-background-networking \\
  --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"
""",
    "firefox-esr": """[ "$1" = --version ] || cat >>"$3/user.js" <<END
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
END
exec {program} "$@"
""",
}


def write_program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def cli(tmp_path):
    fresh_build()
    folder = tmp_path / "a user"
    folder.mkdir()
    for name, script in OFFLINE.items():
        write_program(folder / "bin" / name, script.format(program=shutil.which(name)))
    user = {"HOME": str(folder), "PATH": f"{folder / 'bin'}:/usr/bin:/bin"}
    cli = Command(folder, {**WHILE_STARTING, **user, "DISPLAY": "", "WAYLAND_DISPLAY": ""})
    yield cli
    cli.output("browser", "stop", "--all")


@pytest.fixture
def up(cli):
    with cli.serving("up") as server:
        yield server


@pytest.fixture
def site():
    with Site() as site:
        yield site


def start(cli, *arguments, **settings):
    """Gives the id."""
    (browser_id,) = cli.output("browser", "start", *arguments, **settings).splitlines()
    return browser_id


def call(cli, tool, **arguments):
    return json.loads(cli.run("call", tool, json.dumps(arguments)).stdout)


def open_tab(cli, url, **arguments):
    return call(cli, "act", steps=[{"action": "open_tab", "url": url}], **arguments)


def online(cli):
    browsers = call(cli, "list_browsers")["data"]["browsers"]
    return {browser["browserInstanceId"]: browser for browser in browsers}


def listed(cli):
    rows = [line.split() for line in cli.output("browser", "list").splitlines()[1:]]
    return {name: rest for name, *rest in rows}


def process_of(cli, name):
    return find_browser(Profile(Settings(home=cli.home), name))


def sign_in(cli, site):
    """In each way that sites keep a login, and in a page that objects to being closed."""
    page = """<button onclick="
      document.cookie = 'session=1';
      document.cookie = 'lasting=2; max-age=9999';
      localStorage.token = 'stored=3';
      onbeforeunload = (event) => event.preventDefault();
    ">Sign in</button>"""
    steps = [{"action": "open_tab", "url": site.page(page)}, {"action": "click", "text": "Sign in"}]
    assert call(cli, "act", steps=steps)["ok"]


def logins(cli, site, **target):
    name = f"logins{len(site.visits())}"
    script = f"report('{name}', `${{document.cookie}}; ${{localStorage.token ?? ''}}`)"
    assert open_tab(cli, site.page(f"<script>{script}</script>"), **target)["ok"]
    return set(site.wait_for(name).split("; ")) - {""}


def check_logins_and_options_are_kept(cli, site, kind, mode, **screen):
    first = ["--browser", kind, "--allow", f"{site.origin}=act"]
    browser_id = start(cli, "work", *mode, *first, **screen)
    assert online(cli)[browser_id]["encrypted"]
    sign_in(cli, site)
    stopped = cli.run("browser", "stop", "work")
    assert (stopped.stdout, stopped.stderr) == ("Stopped work.\n", "")
    assert listed(cli) == {"work": [kind, "stopped", "-", browser_id, "work"]}

    assert start(cli, "work", *mode, **screen) == browser_id
    assert logins(cli, site) == LOGINS


def test_a_headless_chromium_keeps_its_logins_and_options(cli, up, site):
    check_logins_and_options_are_kept(cli, site, "chromium", ["--headless"])


@slow
def test_a_headless_firefox_keeps_its_logins_and_options(cli, up, site):
    check_logins_and_options_are_kept(cli, site, "firefox", ["--headless"])


@slow
@either_browser
def test_a_window_keeps_its_logins_and_options(cli, up, site, kind):
    with virtual_display() as display:
        check_logins_and_options_are_kept(cli, site, kind, [], DISPLAY=display)
        assert listed(cli)["work"][1:3] == ["online", "windowed"]
        cli.output("browser", "stop", "work")


@slow
def test_several_run_at_once_and_none_opens_a_port(cli, up, site):
    allow = ["--headless", "--allow", f"{site.origin}=act"]
    first = cli.output("browser", *allow).strip()
    sign_in(cli, site)
    second = start(cli, "fox", "--browser=firefox", "--label=Fox", *allow, MOZ_MARIONETTE="1")
    assert listed(cli) == {
        "default": ["chromium", "online", "headless", first, "default"],
        "fox": ["firefox", "online", "headless", second, "Fox"],
    }
    for name in ("default", "fox"):
        assert stat.S_IMODE((cli.home / "browsers" / name).stat().st_mode) == 0o700
        browser = process_of(cli, name)
        family = {each.pid for each in [browser, *browser.children(True)]}
        # Of the whole system, since a short-lived child may end before it is asked.
        sockets = [each for each in psutil.net_connections() if each.pid in family]
        assert sockets
        assert [each for each in sockets if each.status == psutil.CONN_LISTEN] == []
    line = " ".join(process_of(cli, "default").cmdline())
    assert not re.search("remote-debugging|password-store|mock-keychain|component-update", line)

    cli.output("browser", "stop")
    wait_until(lambda: list(online(cli)) == [second], "only Firefox to be online")
    assert logins(cli, site, browserInstanceId=second) == set()
    assert cli.output("browser", "stop", "--all") == "Stopped fox.\n"


@slow
def test_a_second_start_launches_nothing(cli, up):
    with ThreadPoolExecutor() as threads:
        (browser_id,) = set(threads.map(lambda _: start(cli, "a", "--headless"), range(2)))
    browser = process_of(cli, "a")
    assert "other options" in cli.refusal("browser", "start", "a", "--headless", "--allow=*=act")
    assert "without a window" in cli.refusal("browser", "start", "a")
    assert "profile of chromium" in cli.refusal("browser", "start", "a", "--browser=firefox")
    assert (process_of(cli, "a"), list(online(cli))) == (browser, [browser_id])

    up.stop()
    assert listed(cli)["a"][1] == "offline"


@slow
@either_browser
def test_new_options_replace_the_old_and_headless_never_prompts(cli, up, site, kind):
    def is_denied(origin):
        result = open_tab(cli, site.page("Hello", origin))
        return not result["ok"] and result["error"]["code"] == "permission_denied"

    start(cli, "a", "--headless", "--browser", kind, "--allow", f"{site.origin}=act")
    assert is_denied(site.read_only_origin)
    cli.output("browser", "stop", "a")
    start(cli, "a", "--headless", "--allow", f"{site.read_only_origin}=act")
    assert open_tab(cli, site.page("Hello", site.read_only_origin))["ok"]
    assert is_denied(site.origin)
    cli.output("browser", "stop", "a")
    start(cli, "a", "--headless", "--reset")
    assert is_denied(site.read_only_origin)


@slow
@either_browser
def test_after_a_crash_it_signals_nobody_and_starts_again(cli, up, kind):
    browser_id = start(cli, "a", "--headless", "--browser", kind)
    process_of(cli, "a").kill()
    wait_until(lambda: not online(cli), "the browser to go offline")

    # One names the profile as Chromium does, and the other has a file of it open.
    data = cli.home / "browsers" / "a" / "profile"
    sleep = [sys.executable, "-c", "import time; time.sleep(200)"]
    with (data / "notes").open("w") as file:
        others = [
            subprocess.Popen([*sleep, f"--user-data-dir={data}"]),
            subprocess.Popen(sleep, stdout=file),
        ]
    try:
        assert listed(cli)["a"][1] == "stopped"
        assert cli.output("browser", "stop", "a") == "a was not running.\n"
        assert start(cli, "a", "--headless") == browser_id
        cli.output("browser", "stop", "a")
        assert [other.poll() for other in others] == [None, None]
    finally:
        for other in others:
            other.kill()
            other.wait()


@slow
def test_it_pairs_again_when_it_must_and_remove_ends_the_pairing(cli, up):
    ids = [start(cli, "a", "--headless")]
    cli.output("browser", "stop", "a")
    cli.output("pair", "revoke", ids[0])
    ids.append(start(cli, "a", "--headless"))
    cli.output("browser", "stop", "a")
    ids.append(start(cli, "a", "--headless", "--pair-again"))
    assert len(set(ids)) == 3

    browser = process_of(cli, "a")
    assert "--yes" in cli.refusal("browser", "remove", "a")
    cli.output("browser", "remove", "a", "--yes")
    assert not (cli.home / "browsers" / "a").exists()
    assert not browser.is_running() or browser.status() == psutil.STATUS_ZOMBIE
    assert "paired" not in cli.output("pair", "list")


@slow
@either_browser
def test_an_old_profile_runs_the_upgraded_extension(cli, up, site, kind, tmp_path):
    browser_id = start(cli, "a", "--headless", "--browser", kind, "--allow", f"{site.origin}=act")
    sign_in(cli, site)

    # The next release, with the same version number, and a worker that tells that it runs.
    package = tmp_path / "release" / "browserbridge_cli"
    shutil.copytree(ROOT / "clients" / "cli" / "browserbridge_cli", package)
    shutil.copytree(fresh_build(), package / "bundled")
    old = (fresh_build() / "chromium" / BUILD_ID_FILE).read_text()
    new = f"{int(old[0], 16) ^ 1:x}{old[1:]}"
    for worker in package.glob("bundled/*/background.js"):
        code = worker.read_text().replace(old, new)
        worker.write_text(f"{code}\nfetch('{site.url('/upgraded')}');")
        worker.with_name(BUILD_ID_FILE).write_text(new)

    def start_upgraded():
        return subprocess.run(
            [sys.executable, "-m", "browserbridge_cli", "browser", "start", "a", "--headless"],
            cwd=cli.folder,
            env=clean_environment({**cli.settings, "PYTHONPATH": str(package.parent)}),
            capture_output=True,
            text=True,
            timeout=150,
        )

    assert "another version of the extension" in start_upgraded().stderr
    cli.output("browser", "stop", "a")
    assert start_upgraded().stdout.strip() == browser_id
    wait_until(lambda: site.visits("/upgraded"), "the new worker to run")
    assert logins(cli, site) == LOGINS


@slow
@pytest.mark.parametrize("name", ["../x", "/tmp/x", ".", "", "Work", "a" * 41, "a\n"])
def test_a_name_that_is_no_plain_word_is_refused(cli, name):
    for action in (["start", "--headless"], ["stop"], ["remove", "--yes"]):
        assert "cannot name a browser" in cli.refusal("browser", *action, name)
    assert not cli.home.exists()


@slow
def test_what_is_missing_is_named_and_leaves_no_profile(cli):
    assert "--headless" in cli.refusal("browser")
    assert re.search("setup`.* up`", cli.refusal("browser", "--headless"))
    assert "install chromium" in cli.refusal("browser", "--headless", PATH=str(cli.folder))
    assert "not a program" in cli.refusal("browser", "--headless", "--program", "/no/such")
    assert "browser start NAME" in cli.refusal("browser", "work")
    assert "No browser is named" in cli.refusal("browser", "stop", "work")
    assert listed(cli) == {}


@slow
@pytest.mark.parametrize(
    ("kind", "name", "version", "advice"),
    [
        ("chromium", "google-chrome", "Google Chrome 156.0.8078.1", "chrome://extensions"),
        ("chromium", "chromium", "Chromium 120.0.6099.1", "needs 140 or newer"),
        ("firefox", "firefox", "Mozilla Firefox 157.0", "Install Firefox ESR"),
        ("firefox", "firefox-esr", "Mozilla Firefox 140.3.0esr", "needs 153.0 or newer"),
    ],
)
def test_a_browser_that_would_ignore_the_extension_is_refused(cli, kind, name, version, advice):
    program = write_program(cli.folder / "other" / name, f"echo {version}")
    only_it = str(Path(program).parent)
    assert advice in cli.refusal("browser", "--headless", "--browser", kind, PATH=only_it)
    assert advice in cli.refusal("browser", "--headless", "--program", program)


@slow
def test_a_browser_that_cannot_start_is_quoted(cli, up):
    assert "Missing X server" in cli.refusal("browser", DISPLAY=":4321")
    assert listed(cli)["default"][1] == "stopped"

    lock = cli.home / "browsers" / "default" / "profile" / "SingletonLock"
    lock.unlink(missing_ok=True)
    lock.symlink_to("an-earlier-container-77")
    assert f"delete {lock}" in cli.refusal("browser", "--headless")
