"""One app for each library, built from pinned packages."""

import subprocess
from pathlib import Path

from tests.support.site import Reply, Site

APPS = Path(__file__).parent / "apps"
LIBRARIES = ["mui", "antd", "element-plus"]


def build_apps() -> None:
    installed = APPS / "node_modules" / ".package-lock.json"
    lock = APPS / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        subprocess.run(["npm", "ci", "--loglevel=error"], cwd=APPS, check=True, timeout=600)
    subprocess.run(["npm", "run", "--silent", "build"], cwd=APPS, check=True, timeout=120)


def serve_app(site: Site, library: str) -> str:
    """Gives its URL."""
    html = f"<meta charset=utf-8><title>{library}</title><div id=app></div>"
    for suffix, kind, tag in [
        ("css", "text/css", "<link rel=stylesheet href={}>"),
        ("js", "text/javascript", "<script src={}></script>"),
    ]:
        file = APPS / "dist" / f"{library}.{suffix}"
        if file.exists():
            headers = {"Content-Type": kind, "Cache-Control": "max-age=3600"}
            html += tag.format(site.route(file.name, Reply(file.read_bytes(), headers=headers)))
    return site.page(html)
