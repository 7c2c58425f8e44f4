"""Changes one entry in a client's configuration, and leaves every other byte as it is.

Each format edits the text. `config_file` then parses the result, and refuses it unless that one
entry is all that changed.
"""
