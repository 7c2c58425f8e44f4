"""A browser under a real enterprise policy, which no other process on the machine sees."""

import hashlib
import json
from pathlib import Path

from browserbridge_cli.presets import Presets
from tests.extension.probe import ProbedChromium
from tests.support.agent import Json

MOUNT_THEN_RUN = 'mount --bind "$0" /etc/chromium && exec "$@" --no-sandbox'


class ManagedChromium(ProbedChromium):
    """Chromium reads policy from /etc alone, so it runs in a mount namespace of its own."""

    def __init__(self, folder: Path, presets: Presets, policy: Json) -> None:
        super().__init__(folder, presets, debugging=True)
        self._etc = folder / "etc"
        (self._etc / "policies/managed").mkdir(parents=True)
        self.write_policy(policy)

    def write_policy(self, policy: Json) -> None:
        content = {"3rdparty": {"extensions": {self._extension_id(): policy}}}
        (self._etc / "policies/managed/browserbridge.json").write_text(json.dumps(content))

    def _command(self) -> list[str]:
        namespace = ["unshare", "--map-root-user", "--mount"]
        return [*namespace, "sh", "-c", MOUNT_THEN_RUN, str(self._etc), *super()._command()]

    def _extension_id(self) -> str:
        """An unpacked extension is named by the hash of its folder."""
        digest = hashlib.sha256(bytes(self.extension.resolve())).hexdigest()[:32]
        return "".join(chr(ord("a") + int(digit, 16)) for digit in digest)
