"""JupyterLab on a folder of files, which is its store."""

import json
import shutil

import httpx2

from bench.apps.app import PASSWORD, App
from bench.apps.install import from_pypi

VERSION = "4.7.0"
LANGUAGE_PACKS = [f"jupyterlab-language-pack-{name}==4.5.post3" for name in ("de-DE", "ja-JP")]
LOCALES = {"en": "en", "de": "de_DE", "ja": "ja_JP"}


class JupyterLab(App):
    title = f"JupyterLab {VERSION}"
    works_over_websocket = True
    sign_in_path = "/login?next=/api"

    def start(self) -> None:
        commands = from_pypi(f"jupyterlab=={VERSION}", *LANGUAGE_PACKS)
        self.files = self.folder / "files"
        self.files.mkdir()
        settings = self.folder / "settings/@jupyterlab/translation-extension"
        settings.mkdir(parents=True)
        locale = json.dumps({"locale": LOCALES[self.language]})
        (settings / "plugin.jupyterlab-settings").write_text(locale)
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={self.port}",
            f"--IdentityProvider.token={PASSWORD}",
            f"--ServerApp.root_dir={self.files}",
            "--FileContentsManager.delete_to_trash=False",
            # These three would ask servers on the internet.
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        env = {"HOME": str(self.folder), "JUPYTERLAB_SETTINGS_DIR": str(self.folder / "settings")}
        self.serve([commands / "jupyter-lab", *options], env)

    def credentials(self) -> list[str]:
        return [PASSWORD]

    def reset(self) -> None:
        headers = {"Authorization": f"token {PASSWORD}"}
        with httpx2.Client(
            base_url=self.origin, headers=headers, timeout=60, trust_env=False
        ) as http:
            for session in http.get("/api/sessions").raise_for_status().json():
                http.delete(f"/api/sessions/{session['id']}").raise_for_status()
        for remembered in (".jupyter/lab/workspaces", "settings/@jupyterlab/apputils-extension"):
            shutil.rmtree(self.folder / remembered, ignore_errors=True)
        shutil.rmtree(self.files)
        self.files.mkdir()

    def contents(self) -> dict[str, str]:
        return {each.name: each.read_bytes().decode() for each in self.files.glob("[!.]*.*")}


APP = JupyterLab
