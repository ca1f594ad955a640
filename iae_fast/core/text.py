"""Arrow string arrays to and from raw buffers and Python strings."""

import numpy as np
import pyarrow as pa

from iae_fast.errors import InputError
from iae_kernels.support.arrays import Int32s, UInt8s


def text_buffers(texts: pa.Array) -> tuple[UInt8s, Int32s]:
    """A string array's bytes laid end to end, as a view, and the offsets of its strings in them."""
    if not len(texts):
        return np.empty(0, np.uint8), np.zeros(1, np.int32)
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def texts_from(data: UInt8s, offsets: Int32s) -> pa.Array:
    texts = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))
    texts.validate(full=True)
    return texts


def texts_of(texts: list[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeError as error:
        raise InputError(f"A user id is not valid text: {error}") from error
