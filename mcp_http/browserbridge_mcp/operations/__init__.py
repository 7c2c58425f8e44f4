"""What keeps a server running under load, and shows how it does."""
