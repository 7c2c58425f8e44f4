from tests.mcp_http.conftest import browser, stack

__all__ = ["browser", "stack"]
