import json

import pytest

from browserbridge_cli.setup.installation import read_installation
from tests.support.paired_browser import read_invitation


@pytest.mark.slow
def test_a_lost_record_claims_no_pairing_that_the_person_made(account):
    account.run("setup", "--wait", "0")
    presets = account.presets() | {"keepPairings": ["p0123456789ab"]}
    (folder := account.home / "other" / "extension").mkdir(parents=True)
    (folder / "presets.json").write_text(json.dumps(presets))
    assert read_installation(folder.parent).browser_ids == [read_invitation(presets["pair"]).id]
