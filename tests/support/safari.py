"""Safari cannot run on Linux. This is its build in a Chromium that lacks what Safari lacks."""

import json

from tests.support.browser import Chromium

# By MDN's compatibility data. The manifest already leaves out debugger, downloads and offscreen.
LACKING = [
    "action.setBadgeTextColor",
    "runtime.getContexts",
    "storage.local.setAccessLevel",
    "storage.session.setAccessLevel",
    "storage.managed",
    "webNavigation.onCreatedNavigationTarget",
    "webNavigation.onHistoryStateUpdated",
    "webNavigation.onReferenceFragmentUpdated",
]


class SafariBuildInChromium(Chromium):
    kind = "safari"

    def _prepare_profile(self) -> None:
        super()._prepare_profile()
        removals = [
            f"Object.defineProperty(chrome.{owner}, '{name}', {{value: undefined}});"
            for owner, _, name in (api.rpartition(".") for api in LACKING)
        ]
        (self.extension / "lacking.js").write_text("\n".join(removals))
        worker = self.extension / "background.js"
        worker.rename(self.extension / "bundle.js")
        worker.write_text('import "./lacking.js"; import "./bundle.js"')
        # Chromium has no background pages.
        path = self.extension / "manifest.json"
        background = {"service_worker": worker.name, "type": "module"}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"background": background}))

    def _command(self) -> list[str]:
        # Chromium can lose its start page as an extension loads, and this build cannot mend that.
        go = f"location.replace({json.dumps(self.start_url)})"
        launcher = self.profile / "launcher.html"
        launcher.write_text(f"<script>{go}; setInterval(() => {go}, 3000)</script>")
        return [*super()._command()[:-1], launcher.as_uri()]
