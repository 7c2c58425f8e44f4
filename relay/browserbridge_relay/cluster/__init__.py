"""Carries messages between the relay's nodes, so that several can work as one.

`mesh.py` finds the other nodes and keeps an ordered link to each, and `messages.py` defines what
a link carries. Only `nats_bus.py` does I/O.
"""
