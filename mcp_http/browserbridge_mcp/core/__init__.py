"""What every tool call goes through, whichever tool and transport it uses.

`dispatch.py` checks a call and runs its handler. The handler talks to a browser through
`browser.py`, which sends an action at most once.
"""
