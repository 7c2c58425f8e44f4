"""What every tool call goes through, whichever tool and transport it uses.

`dispatch.py` checks a call and runs its handler. The handler talks to a browser through
`browser.py`, and sends an action through `runs.py` so that it runs at most once.
"""
