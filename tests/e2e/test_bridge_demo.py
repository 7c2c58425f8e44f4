import pytest

from tests.support.command import Command
from tests.support.extension_build import fresh_build

pytestmark = pytest.mark.slow


def test_the_demo_passes_and_stores_nothing(tmp_path):
    fresh_build()
    cli = Command(tmp_path)
    said = cli.output("demo", "--headless", DISPLAY="")
    assert "submit_form" in said
    assert "The demo passed." in said
    assert list(tmp_path.iterdir()) == []
