"""Writing files without losing any."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from iae_fast.errors import InputError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input or another output."""
    read = [Path(path) for path in inputs if path is not None and os.path.exists(path)]
    written: set[Path] = set()
    for output in filter(None, outputs):
        target = output.resolve()
        if target.is_dir():
            raise InputError(f"{output} is a folder; name a file to write.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {output}: the folder {output.parent} does not exist.")
        if target in written:
            raise InputError(f"{output} is named for two outputs; give each its own file.")
        written.add(target)
        if target.exists() and any(target.samefile(path) or path.resolve() in target.parents for path in read):
            raise InputError(f"{output} is also an input; choose another name for the output.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block finishes."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a regular file; name a file to write.")
    scratch = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        # A file that its owner made private stays private when it is written again.
        scratch.touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is changing a file, and keep them waiting. The system unlocks it after a kill."""
    from filelock import FileLock

    target = path.resolve()
    with FileLock(target.with_name(f".{target.name[:100]}.lock")):
        yield
