"""Streamlit with a sales dashboard, which writes what the server holds to a file."""

import json
from pathlib import Path
from typing import Any

from bench.apps.app import App
from bench.apps.install import from_pypi

VERSION = "1.69.0"
DASHBOARD = Path(__file__).parent / "site" / "dashboard.py"
ORDERS: list[dict[str, Any]] = [
    {
        "Order": f"S-{n:03}",
        "Region": ["North", "South", "East", "West"][n % 4],
        "Product": ["Bolt", "Nut", "Gear"][n % 3],
        "Amount": n * 37 % 500,
    }
    for n in range(1, 241)
]


class Streamlit(App):
    title = f"Streamlit {VERSION}"
    works_over_websocket = True

    def start(self) -> None:
        commands = from_pypi(f"streamlit=={VERSION}")
        (self.folder / "orders.json").write_text(json.dumps(ORDERS))
        options = [
            "--server.address=127.0.0.1",
            f"--server.port={self.port}",
            "--server.headless=true",
            "--server.fileWatcherType=none",
            "--browser.gatherUsageStats=false",
        ]
        self.serve([commands / "streamlit", "run", DASHBOARD, *options], {"HOME": str(self.folder)})

    def reset(self) -> None:
        (self.folder / "saved.jsonl").write_text("")

    def saved(self) -> list[Any]:
        return [json.loads(line) for line in (self.folder / "saved.jsonl").read_text().splitlines()]


APP = Streamlit
