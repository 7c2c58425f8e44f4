"""Reads a repository, and never runs it, to say where a request is made and where it is served.

`scan` reads each source file once. The readers in `routes/` gather the back end's routes, and
`request_sites` the front end's calls. Only these are kept, so memory does not grow with the text.
"""

from browserbridge_mcp.features.audit.source.paths import Place
from browserbridge_mcp.features.audit.source.sources import Sources, scan

__all__ = ["Place", "Sources", "scan"]
