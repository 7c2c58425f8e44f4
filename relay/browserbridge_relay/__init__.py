"""The relay: authentication, presence and routing."""
