"""One file a command. Each imports what is slow inside its function, so that all start quickly."""
