"""Giving memory back to the system."""

import ctypes
import platform

import pyarrow as pa

_WORTH_RELEASING = 500_000


def release_freed_memory(events: int) -> None:
    """After a stage on so many events. Allocators keep what each thread freed, where the next stage cannot use it."""
    if events > _WORTH_RELEASING:
        pa.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
