from pathlib import Path

import pytest

from tests.support.command import Command


@pytest.fixture
def cli(tmp_path: Path) -> Command:
    return Command(tmp_path)
