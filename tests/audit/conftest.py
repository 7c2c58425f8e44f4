"""A site, and a Chromium in which a module's tests run their audits."""

from collections.abc import Iterator

import pytest

from tests.support.exploring import Auditor, running_auditor
from tests.support.site import Site


@pytest.fixture(scope="session")
def explored_site() -> Iterator[Site]:
    with Site() as site:
        yield site


@pytest.fixture
def site(explored_site: Site) -> Site:
    explored_site.reset()
    return explored_site


@pytest.fixture(scope="module")
def module_auditor(
    explored_site: Site, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Auditor]:
    with running_auditor(tmp_path_factory.mktemp("auditor"), explored_site) as auditor:
        yield auditor


@pytest.fixture
def auditor(module_auditor: Auditor) -> Iterator[Auditor]:
    yield module_auditor
    module_auditor.tabs.close_all()
