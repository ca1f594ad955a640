"""Learned vectors as a table."""

import pyarrow as pa

from iae_kernels.support.arrays import Float32s


def vector_table(kind: str, sources: pa.Array, users: pa.Array, rows: Float32s) -> pa.Table:
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel()), rows.shape[1])
    return pa.table({"kind": pa.repeat(kind, len(rows)), "source": sources, "user": users, "vector": vectors})
