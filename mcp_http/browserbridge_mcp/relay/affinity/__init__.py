"""Remembers each agent's last browser, and the browser that issued each of its handles.

A handle is a run id, a cursor or a download id, and is valid in one browser only. A call that names
no browser is routed by these records.
"""

SECONDS = 3600
