"""One driver for each tool."""
