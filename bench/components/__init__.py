"""Real component libraries, driven as an agent would."""
