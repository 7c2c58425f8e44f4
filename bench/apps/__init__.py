"""A day's work in real apps."""
