"""Who may ask: the owner, and the agents that have tokens of their own."""
