import json
import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.extension_build import EXTENSION, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
RUNTIME, DEV = ROOT / "requirements.lock", ROOT / "requirements-dev.lock"
NPM_FOLDERS = [
    "tests/frameworks",
    "tests/oauth/node",
    "scripts/web-ext",
    "bench/peers",
    "bench/components/apps",
]


def pins(lock):
    return dict(re.findall(r"^([\w.-]+)==(\S+)", lock.read_text(), re.MULTILINE))


@pytest.mark.parametrize(
    ("lock", "wanted"),
    [(RUNTIME, PROJECT["dependencies"]), (DEV, PROJECT["optional-dependencies"]["dev"])],
)
def test_the_lock_meets_pyproject(lock, wanted):
    pinned = pins(lock)
    for requirement in map(Requirement, wanted):
        version = pinned.get(canonicalize_name(requirement.name))
        assert version and version in requirement.specifier, f"{requirement}: run scripts/lock"


def test_the_tests_run_on_the_versions_that_ship():
    assert pins(RUNTIME).items() <= pins(DEV).items()


@pytest.mark.parametrize("lock", [RUNTIME, DEV])
def test_python_locks_name_no_registry_or_path(lock):
    assert "/" not in lock.read_text()


@pytest.mark.parametrize(
    "folder",
    [EXTENSION, *(ROOT / name for name in NPM_FOLDERS)],
)
def test_npm_locks_have_hashes_and_name_no_registry(folder):
    packages = json.loads((folder / "package-lock.json").read_text())["packages"]
    del packages[""]
    assert [name for name, entry in packages.items() if "resolved" in entry] == []
    assert [name for name, entry in packages.items() if "integrity" not in entry] == []
