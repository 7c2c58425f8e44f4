"""A real Firefox ESR. The add-on is installed from its profile, so nothing is attached."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from tests.support.browser import Browser
from tests.support.display import HEIGHT, WIDTH

PREFERENCES = {
    # ESR may take an unsigned add-on from the profile, without asking.
    "xpinstall.signatures.required": False,
    "extensions.autoDisableScopes": 0,
    "extensions.startupScanScopes": 1,
    # No telemetry, updates or other traffic of the browser's own.
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "browser.safebrowsing.blockedURIs.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.search.update": False,
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "messaging-system.rsexperimentloader.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    # One window with one tab, at every start.
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.sessionstore.resume_from_crash": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "termsofuse.bypassNotification": True,
    "toolkit.startup.max_resumed_crashes": -1,
    # Starting a process for each tab would be most of a test's cost.
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processCount": 1,
    "dom.ipc.processCount.webIsolated": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    # So would drawing the browser's own animations without a GPU.
    "layout.frame_rate": 30,
    "ui.caretBlinkTime": 0,
    "accessibility.force_disabled": 1,
    "browser.cache.disk.enable": False,
    "browser.tabs.hoverPreview.enabled": False,
    "browser.translations.enable": False,
    "browser.ml.enable": False,
    "browser.sessionstore.interval": 600_000,
    "browser.sessionstore.max_tabs_undo": 0,
    "browser.pagethumbnails.capturing_disabled": True,
    "places.history.enabled": False,
    "toolkit.cosmeticAnimations.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # Puts the console of the extension and of each page into the log.
    "devtools.console.stdout.content": True,
}


class Firefox(Browser):
    kind = "firefox"
    preferences: Mapping[str, object] = PREFERENCES

    def kill_event_page(self) -> None:
        """As a crash of the process that runs all extensions."""
        self.process.kill_descendant("WebExtensions")

    def _prepare_profile(self) -> None:
        manifest = json.loads((self.extension / "manifest.json").read_text())
        addon = self.profile / "extensions" / manifest["browser_specific_settings"]["gecko"]["id"]
        archive = shutil.make_archive(str(addon), "zip", self.extension)
        Path(archive).rename(f"{addon}.xpi")
        # Firefox grants these at the install, but a restart soon after would find them unsaved.
        sites = {
            addon.name: dict.fromkeys(["permissions", "origins"], manifest["host_permissions"])
        }
        (self.profile / "extension-preferences.json").write_text(json.dumps(sites))
        preferences = {**self.preferences, "browser.download.dir": str(self.downloads)}
        lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items()]
        (self.profile / "user.js").write_text("\n".join(lines))

    def _environment(self) -> dict[str, str]:
        return {
            **super()._environment(),
            "HOME": str(self.profile),
            "MOZ_CRASHREPORTER_DISABLE": "1",
            "MOZ_ENABLE_WAYLAND": "0",
            # Lets the preferences above turn off Remote Settings.
            "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
        }

    def _command(self) -> list[str]:
        program = shutil.which("firefox-esr")
        if program is None:
            raise RuntimeError("firefox-esr is not on PATH. Debian: apt-get install firefox-esr")
        size = ["--width", str(WIDTH), "--height", str(HEIGHT)]
        return [program, "--no-remote", "--profile", str(self.profile), *size, self.start_url]
