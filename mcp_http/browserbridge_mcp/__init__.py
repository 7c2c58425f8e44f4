"""The MCP server. It offers the tools to agents, and sends their calls to browsers by the relay.

Each package may import only those before it: store, auth, relay, core, features, tools, server.
"""
