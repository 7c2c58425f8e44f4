"""Pairs browsers with this server, and encrypts all that passes between the two.

The relay carries these sealed messages, but can neither read nor forge them.
"""
