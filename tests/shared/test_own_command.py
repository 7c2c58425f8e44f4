"""The command that messages name works in the install that printed them."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx2
import pytest

from browserbridge_shared import own_command as module
from browserbridge_shared.own_command import command, own_command, public_command, quote_program
from tests.support.command import Command

ROOT = Path(__file__).parents[2]
SCRIPT = Path(sysconfig.get_path("scripts"), "browserbridge")
PACKAGES = ["shared", "relay", "mcp_http", "clients/python", "clients/cli"]
PACKAGES += [f"clients/extension/{part}" for part in ("background", "protocol", "ui")]


def version_by(line: str, folder: Path, path: str = os.defpath) -> str:
    done = subprocess.run(
        f"{line} --version", shell=True, cwd=folder, env={"PATH": path}, capture_output=True
    )
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("path", [os.defpath, f"{SCRIPT.parent}:{os.defpath}"])
def test_a_virtual_environment_is_named_so_that_any_terminal_finds_it(monkeypatch, tmp_path, path):
    monkeypatch.setenv("PATH", path)
    monkeypatch.setattr(sys, "argv", [__file__])
    assert re.fullmatch(r"browserbridge [\d.]+\n", version_by(own_command(), tmp_path))
    assert public_command("pair") == "BrowserBridge's `pair` command"


def test_a_link_on_path_gives_the_bare_name_and_another_install_does_not(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    found = tmp_path / "browserbridge"
    found.symlink_to(SCRIPT)
    assert command("pair") == public_command("pair") == "`browserbridge pair`"

    found.unlink()
    found.write_text("#!/bin/sh\n")
    found.chmod(0o755)
    assert own_command() == quote_program(str(SCRIPT))


def test_an_install_without_the_script_runs_the_module(tmp_path):
    home = tmp_path / "it's a venv"
    venv.create(home, symlinks=True)
    packages = sysconfig.get_path("purelib")
    (next(home.glob("lib/*/site-packages")) / "shared.pth").write_text(
        f"import site; site.addsitedir({packages!r})"
    )
    program = f"from {module.__name__} import own_command; print(own_command(), end='')"
    line = subprocess.check_output([home / "bin" / "python", "-c", program], text=True)
    assert line.endswith(" -m browserbridge_cli")
    assert re.fullmatch(r"browserbridge [\d.]+\n", version_by(line, tmp_path))


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        (r"C:\Users\x\browserbridge.exe", r"C:\Users\x\browserbridge.exe"),
        (r"C:\Program Files\browserbridge.exe", r"& 'C:\Program Files\browserbridge.exe'"),
        (r"C:\it's\$x.exe", r"& 'C:\it''s\$x.exe'"),
    ],
)
def test_on_windows_it_is_quoted_for_powershell(path, typed):
    assert quote_program(path, "win32") == typed


def test_a_stranger_learns_no_path(tmp_path):
    cli = Command(tmp_path)
    url = f"http://127.0.0.1:{cli.settings['MCP_HTTP_PORT']}/mcp"
    with cli.serving("up"):
        refusal = httpx2.post(url, json={}, trust_env=False)
    assert refusal.status_code == 401
    assert "token show owner" in refusal.text
    assert sys.prefix not in refusal.text


def messages_in(path: Path) -> list[str]:
    if path.suffix == ".html":
        return [path.read_text()]
    if path.suffix == ".ts":
        return [
            line for line in path.read_text().splitlines() if not re.match(r" *(//|/?\*)", line)
        ]
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    ]


def test_no_message_spells_the_command_by_itself():
    from typer.main import get_group

    from browserbridge_cli.main import app

    bare = re.compile(rf"\bbrowserbridge\s+({'|'.join(get_group(app).commands)})\b")
    files = [
        path
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".html", ".ts")
    ]
    assert len(files) > 100
    found = [(path.name, text) for path in files for text in messages_in(path) if bare.search(text)]
    assert not found, "Use browserbridge_shared.own_command."
