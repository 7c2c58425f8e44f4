"""Ends a call when its caller cancels it or disconnects.

Over HTTP a cancel is a request of its own, and may reach another server than the call did.
"""
