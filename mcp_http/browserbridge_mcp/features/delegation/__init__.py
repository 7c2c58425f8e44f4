"""Runs tasks with the server's own language model, for `run_task` and `extract`.

`task_manager.py` starts a task and `agent_loop.py` drives the model. A task reaches the browser
only through the tools that any agent has.
"""
