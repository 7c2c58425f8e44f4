"""Prints docs/tools.md: `python -m browserbridge_mcp.tools.reference > docs/tools.md`."""

from importlib.resources import files
from string import Template
from typing import Any

from browserbridge_mcp.core.step_arguments import describe_needs
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.tools.table import INSTRUCTIONS, TOOLS
from browserbridge_shared.steps import STEP_RULES


def render() -> str:
    page = Template(files(__package__).joinpath("reference.md").read_text("utf-8"))
    return page.substitute(
        instructions=INSTRUCTIONS, tools="\n\n".join(map(_section, TOOLS)), steps=_step_rows()
    )


def _section(tool: Tool) -> str:
    schema = tool.input_schema
    arguments = ", ".join(
        f"`{name}` ({_kind(node)}{', required' if name in schema.get('required', []) else ''})"
        for name, node in schema["properties"].items()
    )
    effect = "Read-only" if tool.read_only else "Acts"
    return (
        f"### `{tool.name}`\n\n```text\n{tool.description}\n```\n\n"
        f"{effect}; from the `{tool.profile}` profile up. Arguments: {arguments}."
    )


def _kind(node: dict[str, Any]) -> str:
    if "enum" in node:
        return " or ".join(f"`{option}`" for option in node["enum"])
    return f"list of {_kind(node['items'])}s" if "items" in node else str(node["type"])


def _step_rows() -> str:
    return "\n".join(
        f"| `{action}` | {describe_needs(rule)} | {', '.join(rule.takes)} | `{rule.level}` |"
        for action, rule in STEP_RULES.items()
    )


if __name__ == "__main__":
    print(render(), end="")
