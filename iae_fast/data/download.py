"""Pinned files on the web, kept in a local folder."""

import hashlib
import logging
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from iae_fast.errors import InputError
from iae_fast.runtime import progress

FOLDER_VARIABLE = "IAE_FAST_DATA"
_SILENT_SECONDS = 30  # after which a server is given up on
logger = logging.getLogger(__name__)


def data_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_path("iae-fast") / "data").expanduser()


@dataclass(frozen=True)
class RemoteFile:
    folder: str
    name: str
    url: str
    sha256: str | None = None
    git_blob: str | None = None
    """The id that git gives the content, where that is the only published hash."""

    @property
    def path(self) -> Path:
        return data_folder() / self.folder / self.name

    def fetch(self) -> Path:
        """The checked local copy, downloaded first if there is none. A file that is there is never replaced."""
        if not self.path.exists():
            self._download()
        elif not self._matches(self.path):
            raise InputError(f"{self.path} does not have the published hash. Remove it to download {self.url} again.")
        return self.path

    def _matches(self, path: str | Path) -> bool:
        start = hashlib.sha256() if self.sha256 else hashlib.sha1(b"blob %d\0" % os.path.getsize(path))
        with open(path, "rb") as file:
            return hashlib.file_digest(file, lambda: start).hexdigest() == (self.sha256 or self.git_blob)

    def _download(self) -> None:
        import pooch

        def download(url: str, scratch: str, _: Any) -> None:
            with ExitStack() as stack:
                bar = _Bar(self.name, stack)
                pooch.HTTPDownloader(bar, chunk_size=1 << 16, timeout=_SILENT_SECONDS)(url, scratch, None)
            # Checked here, before pooch moves the file into place, because it knows no git blob ids.
            if not self._matches(scratch):
                raise InputError(f"What came from {url} does not have the published hash, and was not kept.")

        logger.info("Downloading %s", self.url)
        pooch.get_logger().setLevel(logging.WARNING)
        try:
            pooch.retrieve(self.url, None, self.name, self.path.parent, downloader=download)
        except OSError as error:
            raise InputError(
                f"Could not download {self.url} ({type(error).__name__}). Get it another way and save it as "
                f"{self.path}, or set {FOLDER_VARIABLE} to a folder that holds {self.folder}/{self.name}."
            ) from error


class _Bar:
    """Our progress display, behind the part of tqdm's interface that pooch calls."""

    def __init__(self, label: str, stack: ExitStack) -> None:
        self.label, self.stack = label, stack
        self.total = 0
        self.advance: progress.Advance | None = None

    def update(self, amount: int) -> None:
        self.advance = self.advance or self.stack.enter_context(progress.step(self.label, self.total))
        self.advance(amount)

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass
