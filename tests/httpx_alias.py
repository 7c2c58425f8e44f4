"""Lets pytest-httpx mock httpx2, which the product and the MCP SDK use.

The alias has to exist before pytest loads that plugin, so `pyproject.toml` names this one with -p.
"""

import httpx2

httpx2.alias_httpx()
