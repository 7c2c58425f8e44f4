"""Ends a call whose caller has given it up, and with it the work that the call started."""
