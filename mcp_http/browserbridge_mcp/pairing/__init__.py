"""Browsers that trust this server alone, and the sealing of all that passes between them."""
