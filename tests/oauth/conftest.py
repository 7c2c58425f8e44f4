from contextlib import ExitStack

import pytest

from tests.support.oauth import Flow, running_servers


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def servers(request, tmp_path_factory):
    """Every request goes to the other of two servers."""
    is_default = request.param == "sqlite"
    url = None if is_default else request.getfixturevalue("postgres").new_database()
    with running_servers(tmp_path_factory.mktemp("oauth"), url) as running:
        yield running


@pytest.fixture
def new_flow(servers):
    with ExitStack() as stack:
        yield lambda: Flow(servers, stack.enter_context(servers.visitor()))


@pytest.fixture
def flow(new_flow):
    return new_flow()
