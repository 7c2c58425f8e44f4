"""Decides which agent a request comes from, and how often that agent may call.

A caller sends the owner's token, a token from `browserbridge token create`, or one from OAuth.
"""
