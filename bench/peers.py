"""The peers from `implicit`, on source-by-user counts. As a script: read a CSV log and fit ALS or BPR."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy import sparse

FACTORS, THREADS = 75, 2


def _counts(user, starts, users):
    sizes = np.diff(starts, append=len(user))
    sources, row = np.unique(user[starts], return_inverse=True)
    adopted = np.ones(len(user), bool)
    adopted[starts] = False
    cells = np.repeat(row, sizes)[adopted], user[adopted]
    return sparse.csr_matrix((np.ones(adopted.sum(), np.float32), cells), (len(sources), users))


def source_by_user(cascades):
    return _counts(cascades.user, cascades.offsets[:-1], len(cascades.users))


def read_counts(path):
    """The quickest reading that a peer could do: it trusts the rows to be in cascade order."""
    text = {"cascade": pa.string(), "user": pa.string()}
    table = pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=text))
    cascade, user = (table[name].combine_chunks().dictionary_encode().indices.to_numpy() for name in text)
    return _counts(user, np.flatnonzero(np.diff(cascade, prepend=-1)), user.max() + 1)


def _fitted(model, matrix):
    model.fit(matrix, show_progress=False)
    return model


def fit_bpr(matrix):
    return _fitted(BayesianPersonalizedRanking(FACTORS, iterations=100, num_threads=THREADS, random_state=0), matrix)


def fit_als(matrix):
    return _fitted(AlternatingLeastSquares(FACTORS, iterations=15, num_threads=THREADS, random_state=0), matrix)


if __name__ == "__main__":
    {"als": fit_als, "bpr": fit_bpr}[sys.argv[1]](read_counts(sys.argv[2]))
