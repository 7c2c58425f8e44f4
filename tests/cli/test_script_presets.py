import json

import pytest

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import parse_script_origin
from tests.support.extension_build import fresh_build


def test_the_origin_is_written_as_a_browser_spells_it(cli):
    fresh_build()
    cli.output("extension", "unpacked", "--allow-scripts", "HTTPS://A.example:443/")
    presets = json.loads((cli.folder / "unpacked" / "presets.json").read_text())
    assert presets["allowScripts"] == ["https://a.example"]


@pytest.mark.parametrize("text", ["*", "https://*.example", "a.example", "https://a.example:0"])
def test_anything_but_one_origin_is_refused(text):
    with pytest.raises(CommandError, match="--allow-scripts"):
        parse_script_origin(text)
