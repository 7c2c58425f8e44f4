"""TOML in which the entry is a table of its own."""

import json
import re
import tomllib
from typing import Any


def parse(text: str) -> Any:
    return tomllib.loads(text)


def comments(text: str) -> list[str]:
    return re.findall(r"#.*", text)


def insert(text: str, keys: list[str], value: dict[str, Any]) -> str:
    lines = [f"{name} = {_value(item)}" for name, item in value.items()]
    return "\n".join([text.removesuffix("\n") + "\n"] * bool(text) + [_head(keys), *lines, ""])


def delete(text: str, keys: list[str]) -> str:
    """Comments after the table's last value are about whatever follows, and stay."""
    name = r"\s*\.\s*".join(f"""["']?{re.escape(key)}["']?""" for key in keys)
    body = r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*(?!\[|#)\S.*(?:\n|\Z))*"
    return re.sub(rf"(?m)(?:^\n)?^[ \t]*\[\s*{name}\s*(?:\.[^\]]+)?\].*(?:\n|\Z){body}", "", text)


def _head(keys: list[str]) -> str:
    return f"[{'.'.join(keys)}]"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_value(key)} = {_value(value[key])}" for key in value) + " }"
    # JSON's strings, numbers, booleans and arrays are TOML's too.
    return json.dumps(value, ensure_ascii=False)
