"""What is remembered of an agent's earlier calls: its last browser, and who issued its handles.

A handle is a run id, a cursor or a download id: it means something in one browser only.
"""

SECONDS = 3600
