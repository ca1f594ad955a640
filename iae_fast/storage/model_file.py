"""The model file: a ZIP archive of one JSON header and NumPy arrays. ZIP's checksums catch damage."""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.core.text import text_buffers, texts_from
from iae_fast.errors import ModelFileError
from iae_fast.methods import METHODS
from iae_fast.methods.base import Arrays, Learned
from iae_fast.model import Model
from iae_fast.runtime.files import replacing
from iae_fast.settings import Settings

FORMAT_VERSION = 1

_HEADER = "iae-fast.json"
_FIRST_NAME_AT = 30  # in a ZIP file; the header's name here marks even a cut-off file as ours
_LOG_ARRAYS = ("offsets", "user", "position", "time")
_LOG_TEXTS = ("ids", "users")


def save(model: Model, path: str | Path) -> None:
    log = model.history.log
    arrays = {f"log/{name}": getattr(log, name) for name in _LOG_ARRAYS}
    for name in _LOG_TEXTS:
        arrays[f"log/{name}.bytes"], arrays[f"log/{name}.offsets"] = text_buffers(getattr(log, name))
    arrays |= {f"learned/{name}": array for name, array in model.learned.arrays.items()}
    header = {
        "format_version": FORMAT_VERSION,
        "settings": asdict(model.settings),
        "dated": log.dated,
        "report": model.learned.report,
        "arrays": list(arrays),
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, default=lambda number: number.item()))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, array, allow_pickle=False)


def load(path: str | Path) -> Model:
    """Open a model file that `fit` or `Model.save` wrote."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise ModelFileError(f"Cannot open the model {path}: {error.strerror}.") from error
    with file:
        if file.read(_FIRST_NAME_AT + len(_HEADER))[_FIRST_NAME_AT:] != _HEADER.encode():
            raise ModelFileError(f"{path} is not an iae-fast model. Make one with: iae-fast fit INPUT -o MODEL")
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(archive.read(_HEADER))
                if header["format_version"] > FORMAT_VERSION or header["settings"]["method"] not in METHODS:
                    raise ModelFileError(
                        f"{path} was written by a newer iae-fast (format {header['format_version']}; this one reads "
                        f"up to {FORMAT_VERSION}). Upgrade iae-fast to open it."
                    )
                return _assemble(header, {name: _read_array(archive.open(f"{name}.npy")) for name in header["arrays"]})
        except ModelFileError:
            raise
        except Exception as error:  # damage can surface from zipfile, json, NumPy or Arrow, as almost any error
            raise ModelFileError(f"The model {path} is damaged or cut short. Restore it, or fit it again.") from error


def _read_array(member: IO[bytes]) -> Any:
    with member:
        array = npy.read_array(member, allow_pickle=False)
        # The checksum is compared only at the member's end.
        if member.read():
            raise ValueError("an array is shorter than its member")
        return array


def _assemble(header: dict[str, Any], arrays: Arrays) -> Model:
    log = Cascades(
        **{name: arrays[f"log/{name}"] for name in _LOG_ARRAYS},
        **{name: texts_from(arrays[f"log/{name}.bytes"], arrays[f"log/{name}.offsets"]) for name in _LOG_TEXTS},
        dated=header["dated"],
    )
    learned = {name.removeprefix("learned/"): array for name, array in arrays.items() if name.startswith("learned/")}
    if not (np.all(log.sizes > 0) and log.offsets[-1] == len(log.user) and log.user.max() < len(log.users)):
        raise ValueError("the log's arrays disagree")
    return Model(Settings(**header["settings"]), History(log), Learned(learned, header["report"]))
