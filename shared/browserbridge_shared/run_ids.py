"""A run is named before it is sent, so that it can be asked for when its answer is lost."""

import re
import secrets

# On `/rpc`: the caller's own name for the run.
RUN_ID_HEADER = "BrowserBridge-Run-Id"
# On `/rpc` and `/mcp`: `cancel` if a hang-up is to end the run.
HANG_UP_HEADER = "BrowserBridge-On-Hang-Up"


def new_run_id() -> str:
    """Digits cost the fewest tokens. An id counts only with its agent, so it need not be secret."""
    return f"r{100_000_000 + secrets.randbelow(900_000_000)}"


def is_run_id(text: str) -> bool:
    return re.fullmatch(r"r[0-9]{9,20}", text) is not None
