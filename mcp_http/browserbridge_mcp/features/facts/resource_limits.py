"""The limits that the engine's process puts on itself. They hold even if the server dies."""

import sys

if sys.platform == "win32":
    import ctypes
    import struct

    _EXTENDED_LIMIT_INFORMATION = 9
    _LIMIT_PROCESS_TIME, _LIMIT_PROCESS_MEMORY = 0x2, 0x100
    _TICKS_PER_SECOND = 10_000_000

    def limit_resources(memory_bytes: int, seconds: int) -> None:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        this_process = ctypes.c_void_p(-1)
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: basic limits, I/O counters, then memory limits.
        flags = _LIMIT_PROCESS_TIME | _LIMIT_PROCESS_MEMORY
        basic = (seconds * _TICKS_PER_SECOND, 0, flags, 0, 0, 0, 0, 0, 0)
        limits = struct.pack("qqINNINII6Q4N", *basic, *[0] * 6, memory_bytes, 0, 0, 0)
        if not (
            kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
            and kernel.AssignProcessToJobObject(job, this_process)
        ):
            raise ctypes.WinError(ctypes.get_last_error())

else:
    import resource

    def limit_resources(memory_bytes: int, seconds: int) -> None:
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_CPU, seconds)
        # macOS refuses or ignores this limit. There the server watches the process.
        if sys.platform != "darwin":
            _lower(resource.RLIMIT_AS, memory_bytes)

    def _lower(kind: int, limit: int) -> None:
        hard = resource.getrlimit(kind)[1]
        if hard == resource.RLIM_INFINITY or hard > limit:
            resource.setrlimit(kind, (limit, limit))
