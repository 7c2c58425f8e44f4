"""The browsers that `browserbridge browser` launches, each on a named profile.

`launching` finds a program, writes a paired extension into the profile, starts the browser and
waits until it is online. Nothing of ours stays running beside it, so `processes` later finds the
browser by the profile that it has open.
"""

from browserbridge_cli.browser_profiles.processes import stop_all
from browserbridge_cli.browser_profiles.profile import browser_ids

__all__ = ["browser_ids", "stop_all"]
