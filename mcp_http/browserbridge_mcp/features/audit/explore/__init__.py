"""Finds a page's actions, and runs them in a sandboxed tab of the audit's own.

`discovery` starts the `plan` of actions, and `agenda` says which are still to run. `explorer` runs
them through `sandbox`, and `steps` turns what the browser saw into the record.
"""

from browserbridge_mcp.features.audit.explore.agenda import Bounds
from browserbridge_mcp.features.audit.explore.discovery import discover, discover_url
from browserbridge_mcp.features.audit.explore.explorer import execute

__all__ = ["Bounds", "discover", "discover_url", "execute"]
