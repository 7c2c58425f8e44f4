"""Each test starts a browser of its own, since most of them change its settings."""

from collections.abc import Iterator

import pytest

from tests.support.agent import Agent
from tests.support.bridge import Bridge
from tests.support.site import Site


@pytest.fixture(scope="module")
def bridge(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Bridge]:
    with Bridge(tmp_path_factory.mktemp("bridge")) as bridge:
        yield bridge


@pytest.fixture
def agent(bridge: Bridge) -> Iterator[Agent]:
    with bridge.agent() as agent:
        yield agent


@pytest.fixture
def site() -> Iterator[Site]:
    with Site() as site:
        yield site
