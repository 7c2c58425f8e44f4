"""What the fork server imports once, so that no fork of it has to."""

import gc
import importlib
import pkgutil

gc.disable()
for package in ("browserbridge_cli", "browserbridge_mcp", "browserbridge_relay"):
    path = importlib.import_module(package).__path__
    for module in pkgutil.walk_packages(path, f"{package}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
# A collection in a fork would otherwise copy every page of memory.
gc.freeze()
gc.enable()
