"""Every threat in docs/security.md keeps a test in the run that CI makes."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PREFIX = "Threat: "


def pytest_report_collectionfinish(items):
    """The test below loads this module as a plugin, to learn what another pytest selects."""
    return [PREFIX + mark.args[0] for item in items for mark in item.iter_markers("threat")]


def test_each_threat_has_a_test_that_needs_no_full_run():
    page = (ROOT / "docs/security.md").read_text()
    section = page.split("\n## Threats\n")[1].split("\n## ")[0]
    headings = set(re.findall(r"^### (.+)", section, re.MULTILINE))

    modules = [path for path in ROOT.glob("tests/*/test_*.py") if "mark.threat" in path.read_text()]
    options = ["--collect-only", "-q", "-p", "tests.test_threats", "-m", "not slow and not matrix"]
    command = [sys.executable, "-m", "pytest", *options, *modules]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr

    assert headings
    assert set(re.findall(f"^{PREFIX}(.+)", done.stdout, re.MULTILINE)) == headings
