"""Names for the types that kernels take."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Words = NDArray[np.uint64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

# Numba compiles a helper again for each constant or narrower number that it is given. These casts prevent that.
whole: Callable[[Any], int] = cast(Any, np.int64)
flag: Callable[[bool], bool] = cast(Any, np.bool_)
