"""Writing files without losing any."""

import glob
import os
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from iae_fast.errors import InputError
from iae_fast.runtime.folders import data_files

_TOKEN_BYTES = 4
_LONGEST_STEM = 60  # characters, which leaves a hidden name within 255 bytes
_SECONDS_TO_CLAIM = 60  # a new scratch file, which is empty until its writer has claimed it

_own_scratch: set[Path] = set()


def writable_target(path: str | os.PathLike[str]) -> Path:
    """The file that a path leads to. Refuses one that cannot be written, or that its owner has protected."""
    target = Path(os.path.realpath(path))
    if os.path.islink(target):
        raise InputError(f"Cannot write {path}: it is a link that leads back to itself.")
    if os.path.isdir(target):
        raise InputError(f"{path} is a folder; name a file to write.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {path}: the folder {Path(path).parent} does not exist.")
    if os.path.exists(target) and not target.is_file():
        raise InputError(f"{path} is not a regular file; name a file to write.")
    if os.path.exists(target) and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(f"{path} is read-only, so it is not replaced; choose another name for the output.")
    return target


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input or another output."""
    given = [path for path in inputs if path is not None and os.path.exists(path)]
    written: set[Path] = set()
    for output in filter(None, outputs):
        if (target := writable_target(output)) in written:
            raise InputError(f"{output} is named for two outputs; give each its own file.")
        written.add(target)
        read = (file for path in given for file in (data_files(path) if os.path.isdir(path) else [path]))
        if os.path.exists(target) and any(os.path.exists(file) and target.samefile(file) for file in read):
            raise InputError(f"{output} is also an input; choose another name for the output.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block finishes."""
    target = writable_target(path)
    _remove_abandoned_scratch(target)
    scratch = target.with_name(f".{target.name[:_LONGEST_STEM]}.{secrets.token_hex(_TOKEN_BYTES)}.part")
    _own_scratch.add(scratch)
    try:
        # A file that its owner made private stays private when it is written again.
        scratch.touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666)
        with _claimed(scratch):
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
        _own_scratch.remove(scratch)


def remove_own_scratch() -> None:
    """For a process that is about to end in the middle of a save."""
    for scratch in _own_scratch.copy():
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def _claimed(scratch: Path) -> Iterator[None]:
    """Raises BlockingIOError while another save has claimed the file. Windows itself protects a file that is open."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    with scratch.open("rb+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:  # a file system without locks
            pass
        yield


def _remove_abandoned_scratch(target: Path) -> None:
    """A save that was killed leaves a hidden copy of what it was writing."""
    token = "[0-9a-f]" * 2 * _TOKEN_BYTES
    for scratch in target.parent.glob(f".{glob.escape(target.name[:_LONGEST_STEM])}.{token}.part"):
        with suppress(OSError):
            if (status := scratch.stat()).st_size or time.time() - status.st_mtime > _SECONDS_TO_CLAIM:
                with _claimed(scratch):
                    scratch.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is changing a file, and keep them waiting. The system unlocks it after a kill."""
    from filelock import FileLock

    target = writable_target(path)
    with FileLock(target.with_name(f".{target.name[:_LONGEST_STEM]}.lock")):
        yield
