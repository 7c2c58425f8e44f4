"""Installing on macOS and Windows needs no compiler.

`pip download --platform` picks wheels for the target, but evaluates markers for the machine that it
runs on: it would ask for uvloop on Windows, and miss pywin32. So the markers are evaluated here.
"""

import re
import subprocess
import sys
import tomllib
from zipfile import ZipFile

import pytest
from packaging.metadata import parse_email
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from tests.support.extension_build import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
MACOS = {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"}
WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"}
PLATFORMS = {
    "macosx_14_0_x86_64": {**MACOS, "platform_machine": "x86_64"},
    "macosx_14_0_arm64": {**MACOS, "platform_machine": "arm64"},
    "win_amd64": {**WINDOWS, "platform_machine": "AMD64"},
    "win_arm64": {**WINDOWS, "platform_machine": "ARM64"},
}


def oldest_python(platform):
    """PyYAML's wheels for Windows on ARM begin with Python 3.12."""
    return "3.12" if platform == "win_arm64" else "3.11"


def applicable(lines, markers):
    requirements = map(Requirement, lines)
    return [each for each in requirements if not each.marker or each.marker.evaluate(markers)]


def requirements_of(wheel):
    with ZipFile(wheel) as archive:
        (name,) = [n for n in archive.namelist() if re.fullmatch(r"[^/]+-info/METADATA", n)]
        return parse_email(archive.read(name))[0].get("requires_dist", [])


@pytest.mark.parametrize(
    ("platform", "python"),
    [(platform, python) for platform in PLATFORMS for python in (oldest_python(platform), "3.14")],
)
def test_the_locked_wheels_meet_every_requirement(platform, python, tmp_path):
    markers = {**PLATFORMS[platform], "python_version": python, "python_full_version": python}
    lock = (ROOT / "requirements-cluster.lock").read_text()
    pins = applicable(re.findall(r"^(\w.*) \\$", lock, re.MULTILINE), markers)
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    target = ["--platform", platform, "--python-version", python, "--dest", tmp_path]
    done = subprocess.run(
        [*download, *target, *(f"{pin.name}{pin.specifier}" for pin in pins)],
        capture_output=True,
        text=True,
        timeout=800,
    )
    assert done.returncode == 0, done.stderr[-1000:]

    wheels = {parse_wheel_filename(path.name)[0]: path for path in tmp_path.iterdir()}
    ours = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["cluster"]]
    waiting, seen = applicable(ours, markers), set()
    while waiting:
        requirement = waiting.pop()
        wheel = wheels[canonicalize_name(requirement.name)]
        assert parse_wheel_filename(wheel.name)[1] in requirement.specifier, requirement
        for extra in {"", *requirement.extras}:
            if (wheel, extra) not in seen:
                seen.add((wheel, extra))
                waiting += applicable(requirements_of(wheel), {**markers, "extra": extra})
