import json
import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.extension_build import EXTENSION, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
RUNTIME, DEV = ROOT / "requirements.lock", ROOT / "requirements-dev.lock"
CLUSTER = ROOT / "requirements-cluster.lock"
EXTRAS = PROJECT["optional-dependencies"]
NPM_FOLDERS = [
    "tests/frameworks",
    "tests/oauth/node",
    "scripts/web-ext",
    "bench/peers",
    "bench/components/apps",
]


def pins(lock):
    """A package may have several versions, each for other systems."""
    return set(re.findall(r"^([\w.-]+)==(\S+)", lock.read_text(), re.MULTILINE))


@pytest.mark.parametrize(
    ("lock", "wanted"),
    [(RUNTIME, PROJECT["dependencies"]), (CLUSTER, EXTRAS["cluster"]), (DEV, EXTRAS["dev"])],
)
def test_the_lock_meets_pyproject(lock, wanted):
    for requirement in map(Requirement, wanted):
        versions = [pin for name, pin in pins(lock) if name == canonicalize_name(requirement.name)]
        assert list(requirement.specifier.filter(versions)), f"{requirement}: run scripts/lock"


def test_the_tests_run_on_the_versions_that_ship():
    assert pins(RUNTIME) < pins(CLUSTER) < pins(DEV)


def test_the_image_has_the_cluster_drivers_and_a_plain_install_has_not():
    (in_image,) = set(re.findall(r"[\w-]+\.lock", (ROOT / "Dockerfile").read_text()))
    assert f"!{in_image}" in (ROOT / ".dockerignore").read_text().split()
    added = {name for name, _ in pins(ROOT / in_image) - pins(RUNTIME)}
    assert added >= {"nats-py", "psycopg", "psycopg-binary"}


@pytest.mark.parametrize("lock", [RUNTIME, CLUSTER, DEV])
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
