"""The handler of each tool, and the table that lists them all.

MCP, `/rpc`, the client library and the tool reference are all made from `table.py`.
"""
