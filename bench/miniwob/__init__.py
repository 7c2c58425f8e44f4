"""MiniWoB++ through the public tools."""
