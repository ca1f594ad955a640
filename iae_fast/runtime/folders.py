"""The files that a folder stands for."""

import os
import re
from pathlib import PurePath

from iae_fast.errors import InputError

# Hidden files, the markers that Spark and archivers leave, and notes that come with data.
_NOT_DATA = re.compile(
    r"\.|~\$|_(success|(common_)?metadata|started_|committed_|_macosx)|(readme|licen[cs]e)(\.\w+)?$", re.IGNORECASE
)


def is_data(path: str) -> bool:
    return not any(map(_NOT_DATA.match, PurePath(path).parts))


def data_files(folder: str | os.PathLike[str]) -> list[str]:
    """In order of name, with those of subfolders. Links are followed, and each folder is listed once."""
    files, seen, folders = [], set(), [os.fspath(folder)]
    while folders:
        if (real := os.path.realpath(current := folders.pop())) in seen:
            continue
        seen.add(real)
        try:
            entries = [entry for entry in os.scandir(current) if not _NOT_DATA.match(entry.name)]
            folders += sorted((entry.path for entry in entries if entry.is_dir()), reverse=True)
            # A broken link is listed too, so that reading it is an error.
            files += [entry.path for entry in entries if entry.is_file() or not os.path.exists(entry)]
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return sorted(files, key=lambda path: path.split(os.sep))
