"""Takes a call as clients and models really write it, before it is validated.

`spelling` rewrites what has one possible meaning, and the call then runs. `correction` guesses at
the rest, and its guess is only shown in the error. Both work on a tool's JSON Schema, so a new tool
or field needs no change here.
"""
