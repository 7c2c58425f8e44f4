"""Readies a Firefox profile, from which Firefox installs the add-on with nothing attached."""

import io
import json
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from browserbridge_cli.browser_profiles.profile import Profile

_PREFERENCES = {
    "xpinstall.signatures.required": False,
    # Take add-ons from the profile without asking, and notice when one has changed.
    "extensions.autoDisableScopes": 14,
    "extensions.startupScanScopes": 1,
    # Restoring the session also keeps the cookies that have no expiry date.
    "browser.startup.page": 3,
    # Firefox takes our stop for a crash. So it must save the session often, restore it without
    # asking, and never offer Troubleshoot Mode, which runs no add-on.
    "browser.sessionstore.interval": 2000,
    "browser.sessionstore.interval.idle": 2000,
    "browser.sessionstore.max_resumed_crashes": -1,
    "toolkit.startup.max_resumed_crashes": -1,
    # These would cover the first window.
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
}


def prepare(profile: Profile, headless: bool) -> list[str]:
    """Gives the program's arguments."""
    manifest = json.loads((profile.extension / "manifest.json").read_bytes())
    addon_id = manifest["browser_specific_settings"]["gecko"]["id"]
    addon = profile.data / "extensions" / f"{addon_id}.xpi"
    addon.parent.mkdir(exist_ok=True)
    content = _zipped(profile.extension)
    # Firefox installs it anew whenever the file's time changes.
    if not addon.exists() or addon.read_bytes() != content:
        addon.write_bytes(content)

    # Firefox grants the sites at the install, but a restart soon after would find them unsaved.
    permissions = profile.data / "extension-preferences.json"
    if not permissions.exists():
        sites = dict.fromkeys(["permissions", "origins"], manifest["host_permissions"])
        permissions.write_text(json.dumps({addon_id: sites}), "utf-8")

    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items()]
    (profile.data / "user.js").write_text("".join(lines), "utf-8")
    return ["--no-remote", "--profile", str(profile.data), *(["--headless"] if headless else [])]


def _zipped(folder: Path) -> bytes:
    """The same files give the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for file in sorted(file for file in folder.rglob("*") if file.is_file()):
            archive.writestr(ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes())
    return content.getvalue()
