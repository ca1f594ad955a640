"""What every table format produces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.read.events import BadRow
from iae_fast.read.files import Joined


class Rows:
    """A table whose columns are known, and are loaded only when they are asked for."""

    typed = True
    """False where every cell is text that a person or a spreadsheet may have touched."""
    comma_for_decimals = False
    """Whether the file's form suggests a language that writes one and a half as 1,5."""
    open_column: str | None = None
    """The column whose last cell may be cut off, because the file ends inside it."""
    made_up_ids = False
    """Whether the cascades were numbered for want of ids."""
    joined: Joined | None = None

    def __init__(self, origin: str, columns: Sequence[str]) -> None:
        self.origin = origin
        self.columns = list(columns)
        self.dropped: Counter[str] = Counter()

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        raise NotImplementedError

    def mentions(self, column: str) -> bool:
        """Whether the table may have a column that `columns` lacks, because those come from a sample."""
        return False

    def locate(self, row: int) -> str:
        return f"{self.origin}, row {row + 1}"

    @contextmanager
    def located(self) -> Iterator[None]:
        """Give a bad row its file and line."""
        try:
            yield
        except BadRow as error:
            raise InputError(f"{self.locate(error.row)}: {error.cause}.") from None
