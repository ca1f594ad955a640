"""The model file: a ZIP archive of one JSON header and NumPy arrays. `docs/model-file.md` describes the format."""

import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from iae_fast.core.history import History
from iae_fast.errors import InputError, ModelFileError
from iae_fast.runtime.files import replacing, writable_target
from iae_fast.runtime.workers import Workers, usable_cores
from iae_fast.settings import Settings
from iae_fast.storage.checks import ArrayChecker, Inconsistent, require
from iae_fast.storage.stored_log import checked_history, log_arrays

FORMAT_VERSION = 2
LOG_PREFIX, LEARNED_PREFIX = "log/", "learned/"

_HEADER = "iae-fast.json"
_FIRST_NAME_AT = 30  # in a ZIP file; the header's name here marks even a cut-off file as ours
_HEADER_TYPES = {
    "release": str,
    "revision": int,
    "features": dict,
    "settings": dict,
    "dated": bool,
    "numbered": bool,
    "report": dict,
    "arrays": list,
}
_OPTIONAL_HEADER = {"numbered": False}
# What format 1 did not record. Only one release wrote it.
_FORMAT_1_HEADER = {"release": "0.1.0", "revision": 1, "features": {}}


class Provenance(NamedTuple):
    """Which code learned a model's arrays."""

    release: str
    revision: int
    """Of the method. It rises whenever the method would read its stored arrays differently."""
    features: dict[str, list[str]]
    """The names of the method's features, by table."""


class ModelRecord(NamedTuple):
    """All that a model file holds."""

    provenance: Provenance
    settings: Settings
    history: History
    learned: dict[str, NDArray[Any]]
    report: dict[str, Any]


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """A model may replace only a model: `fit -o *.csv` would otherwise write over the first log."""
    if os.path.exists(target := writable_target(path)) and target.stat().st_size:
        with open(target, "rb") as file:
            if not _begins_as_model(file):
                raise InputError(f"{path} exists and is not a model, so it is not replaced; choose another name.")


def _begins_as_model(file: IO[bytes]) -> bool:
    return file.read(_FIRST_NAME_AT + len(_HEADER))[_FIRST_NAME_AT:] == _HEADER.encode()


def write_record(record: ModelRecord, path: str | os.PathLike[str]) -> None:
    check_replaceable(path)
    log = record.history.log
    arrays = {LOG_PREFIX + name: array for name, array in log_arrays(log).items()}
    arrays |= {LEARNED_PREFIX + name: array for name, array in record.learned.items()}
    header = {
        "format_version": FORMAT_VERSION,
        **record.provenance._asdict(),
        "settings": asdict(record.settings),
        "dated": log.dated,
        "numbered": log.numbered,
        "report": record.report,
        "arrays": list(arrays),
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, default=lambda number: number.item()))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, array, allow_pickle=False)


def read_record(path: str | os.PathLike[str]) -> ModelRecord:
    """Checks the header and the log. The learned arrays are for their method to check."""
    header, arrays = _read_archive(path)
    with refusing_inconsistency(path):
        _check_header(header)
        log, learned = (
            {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
            for prefix in (LOG_PREFIX, LEARNED_PREFIX)
        )
        require(len(log) + len(learned) == len(arrays), "it has an array that does not belong in it")
        return ModelRecord(
            Provenance._make(header[name] for name in Provenance._fields),
            _settings(header["settings"]),
            checked_history(ArrayChecker(LOG_PREFIX, log), header["dated"], header["numbered"]),
            learned,
            header["report"],
        )


@contextmanager
def refusing_inconsistency(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except Inconsistent as error:
        raise ModelFileError(f"The model {path} is damaged: {error}. Restore it, or fit it again.") from None


def too_new(path: str | os.PathLike[str], novelty: str) -> ModelFileError:
    return ModelFileError(f"{path} was written by a newer iae-fast: it has {novelty}. Upgrade iae-fast to open it.")


def _read_archive(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise ModelFileError(f"Cannot open the model {path}: {error.strerror}.") from error
    with file:
        if not _begins_as_model(file):
            raise ModelFileError(f"{path} is not an iae-fast model. Make one with: iae-fast fit INPUT -o MODEL")
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(archive.read(_HEADER))
                version = header["format_version"]
                if version > FORMAT_VERSION:
                    raise too_new(path, f"format {version}, and this release reads up to {FORMAT_VERSION}")
                arrays = _read_arrays(archive, header["arrays"])
                return _OPTIONAL_HEADER | header | (_FORMAT_1_HEADER if version == 1 else {}), arrays
        except ModelFileError, MemoryError:
            raise
        except Exception as error:  # damage can surface from zipfile, json or NumPy, as almost any error
            raise ModelFileError(f"The model {path} is damaged or cut short. Restore it, or fit it again.") from error


def _read_arrays(archive: zipfile.ZipFile, names: list[str]) -> dict[str, NDArray[Any]]:
    """On threads, since the checksums and the copying release the GIL."""
    with ExitStack() as stack:
        members = [stack.enter_context(archive.open(f"{name}.npy")) for name in names]
        arrays = Workers(usable_cores()).run(*(partial(_read_array, member) for member in members))
    return dict(zip(names, arrays, strict=True))


def _read_array(member: IO[bytes]) -> NDArray[Any]:
    array = npy.read_array(member, allow_pickle=False)
    # The checksum is compared only at the member's end.
    if member.read():
        raise ValueError("an array is shorter than its member")
    return np.require(array, requirements="C")


def _check_header(header: dict[str, Any]) -> None:
    for name, kind in _HEADER_TYPES.items():
        require(type(header.get(name)) is kind, f"its header has no valid {name!r}")
    require(header["format_version"] >= 1 and header["revision"] >= 1, "its header has a version below 1")
    for name, value in header["report"].items():
        # The report has counts, and losses as lists.
        numbers = value if name.endswith("loss") else [value]
        valid = isinstance(numbers, list) and all(type(x) in (int, float) and abs(x) < math.inf for x in numbers)
        require(valid, f"its header has no valid {name!r}")


def _settings(stored: dict[str, Any]) -> Settings:
    require(isinstance(stored.get("method"), str), "its header names no method")
    try:
        return Settings(**stored)
    except InputError, TypeError:
        raise Inconsistent("its header has a setting that is unknown or out of range") from None
