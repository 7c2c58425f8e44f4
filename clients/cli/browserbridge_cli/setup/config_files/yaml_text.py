"""YAML in which the entry is in a mapping at the top level."""

import json
import re
from typing import Any

import yaml


def parse(text: str) -> Any:
    try:
        return yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        # Its own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"{f'line {mark.line + 1}' if mark else 'it'} is not valid YAML") from None


def comments(text: str) -> list[str]:
    return re.findall(r"#.*", text)


def insert(text: str, keys: list[str], value: Any) -> str:
    section, name = keys
    member = f"{name}: {json.dumps(value, ensure_ascii=False)}\n"
    text += "\n" if text and not text.endswith("\n") else ""
    head = re.search(rf"(?m)^{section}:(?: *\{{ *\}})?([ \t]*(?:#.*)?\n)", text)
    if head is None:
        return f"{text}{section}:\n  {member}"
    first = re.match(r"(?:\s*#.*\n|\s*\n)*( +)\S", text[head.end() :])
    indent = first[1] if first else "  "
    return f"{text[: head.start()]}{section}:{head[1]}{indent}{member}{text[head.end() :]}"


def delete(text: str, keys: list[str]) -> str:
    section, name = keys
    start = max(text.find(f"\n{section}:"), 0)
    entry = rf"""(?m)^( +)["']?{name}["']?:.*(?:\n|\Z)(?:\1 +\S.*(?:\n|\Z))*"""
    return text[:start] + re.sub(entry, "", text[start:], count=1)
