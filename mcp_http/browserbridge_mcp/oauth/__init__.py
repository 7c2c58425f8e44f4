"""OAuth 2.1, for clients that take no fixed token."""
