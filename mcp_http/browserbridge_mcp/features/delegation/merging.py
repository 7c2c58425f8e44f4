"""Joins what the parts of a page gave. Lists are joined here, so that no model can lose a row."""

import json
from collections.abc import Iterator
from typing import Any

Path = list[str | int]


def merge(values: list[Any]) -> tuple[Any, bool]:
    """Gives the merged value, and whether several parts gave a value for the same scalar."""
    given = [value for value in values if value is not None]
    if given and all(isinstance(value, list) for value in given):
        return [item for value in given for item in value], False
    if given and all(isinstance(value, dict) for value in given):
        names = dict.fromkeys(name for value in given for name in value)
        merged = {name: merge([value.get(name) for value in given]) for name in names}
        return {name: merged[name][0] for name in names}, any(m[1] for m in merged.values())
    # Also when they are equal: two counts of 3 make 6.
    said = [value for value in given if value != ""]
    return next(iter(said or given), None), len(said) > 1


def lists_in(value: Any) -> Iterator[tuple[Path, list[Any]]]:
    """Yields each outermost list with its path."""
    if isinstance(value, list):
        yield [], value
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from (([name, *path], found) for path, found in lists_in(child))


def without_repeats(value: Any, paths: list[Path]) -> Any:
    """Removes duplicates from the lists at `paths`."""
    for path, items in lists_in(value):
        if path in paths:
            unique = {json.dumps(item, sort_keys=True): item for item in items}
            value = with_entry(value, path, list(unique.values()))
    return value


def with_entry(value: Any, path: Path, entry: Any) -> Any:
    if not path:
        return entry
    parent = value if isinstance(value, dict) else {}
    return {**parent, path[0]: with_entry(parent.get(path[0]), path[1:], entry)}


def without_entry(value: Any, path: Path) -> Any:
    if len(path) == 1:
        return {name: value[name] for name in value if name != path[0]}
    return {**value, path[0]: without_entry(value[path[0]], path[1:])}
