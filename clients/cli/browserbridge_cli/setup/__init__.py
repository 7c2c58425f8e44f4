"""The work of `setup` and `uninstall`.

`setup` stores the settings, starts the bridge, writes a paired extension, and gives each local
client an agent and an entry that starts `mcp --stdio`. Each step first looks at what is there, so
running it again repairs. `installation` records what was made, and `removal` takes that back.
"""
