"""Names for the types that kernels take."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
UInt8s = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
UInt32s = NDArray[np.uint32]
UInt64s = NDArray[np.uint64]
Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]

# Numba compiles a helper again for each constant or narrower number that it is given. These casts prevent that.
as_int64: Callable[[Any], int] = cast(Any, np.int64)
as_bool: Callable[[bool], bool] = cast(Any, np.bool_)
