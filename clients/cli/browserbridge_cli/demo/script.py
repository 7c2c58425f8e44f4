"""The demo's calls, and the check of them against the test page's own record."""

import asyncio
import json
from typing import Any

from rich.console import Console
from rich.text import Text

from browserbridge_cli.demo.environment import DemoEnvironment
from browserbridge_cli.errors import CommandError
from browserbridge_cli.mcp_client import call_tool

EXPECTED = {
    "name": ["Test User"],
    "email": ["test@example.com"],
    "city": ["osaka"],
    "topics": ["forms", "editors"],
    "time": ["evening"],
    "notes": ["Filled in through MCP."],
    "reminder": ["yes"],
    "seats": ["2"],
}


class DemoScript:
    def __init__(self, environment: DemoEnvironment, pause_seconds: float) -> None:
        self._environment = environment
        self._pause_seconds = pause_seconds
        self._console = Console(soft_wrap=True, highlight=False)

    async def run(self) -> None:
        self._console.print(f"A throwaway Chromium is behind {self._environment.mcp_url}\n")
        await self._call("list_browsers")
        page = await self._call("read_current_page", includeContent=False)
        await self._fill_and_submit(page["context"]["structure"])
        self.check_record()
        await asyncio.sleep(self._pause_seconds * 4)

    async def _fill_and_submit(self, structure: dict[str, Any]) -> None:
        controls = [control for form in structure["forms"] for control in form["controls"]]

        def control(label: str) -> str:
            return _find(controls, "label", label)

        await self._call("fill_input", controlId=control("Name"), text=EXPECTED["name"][0])
        await self._call("fill_input", controlId=control("Email"), text=EXPECTED["email"][0])
        await self._call("select_options", controlId=control("City"), values=EXPECTED["city"])
        await self._call("select_options", controlId=control("Topics"), values=EXPECTED["topics"])
        await self._call("set_checked", controlId=control("Evening"), checked=True)
        await self._call("set_checked", controlId=control("Send a reminder"), checked=True)
        notes = _find(structure["editables"], "label", "Notes")
        await self._call("fill_editable", id=notes, text=EXPECTED["notes"][0])
        await self._call("click_element", id=_find(structure["actions"], "name", "Add a seat"))
        await self._call("submit_form", formId=_find(structure["forms"], "label", "Booking"))

    async def _call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        result = await call_tool(
            self._environment.mcp_url, self._environment.token, tool, arguments
        )
        verdict = ("ok     ", "green") if result["ok"] else ("failed ", "bold red")
        self._console.print(Text.assemble(verdict, (f"{tool} ", "bold"), json.dumps(arguments)))
        if not result["ok"]:
            raise CommandError(f"{tool}: {result['error']['code']}: {result['error']['message']}")
        await asyncio.sleep(self._pause_seconds)
        data: dict[str, Any] = result["data"]
        return data

    def check_record(self) -> None:
        submissions = self._environment.submissions
        if len(submissions) != 1:
            raise CommandError(f"The page's server got {len(submissions)} submissions, not one.")
        received = {name: submissions[0].get(name) for name in EXPECTED}
        if received != EXPECTED:
            raise CommandError(f"The page's server got {received}, not {EXPECTED}.")
        self._console.print("\nThe page's own server received, once:")
        for name, values in submissions[0].items():
            if name in EXPECTED:
                self._console.print(Text(f"  {name:<9}{', '.join(values)}"))
        self._console.print("\nThe demo passed.", style="bold green")


def _find(entries: list[dict[str, Any]], key: str, wanted: str) -> str:
    for entry in entries:
        if entry.get(key) == wanted:
            return str(entry["id"])
    raise CommandError(f"The reading of the test page has no {wanted!r}.")
