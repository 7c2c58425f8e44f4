"""BrowserBridge beside the tools that a user would pick instead. Run it with scripts/bench."""
