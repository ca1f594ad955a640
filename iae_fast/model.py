"""A trained model."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.methods import find_method
from iae_fast.methods.base import Learned, Ranker
from iae_fast.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Its settings, its training log and what was learned from it. Make one with `fit` or `load`."""

    settings: Settings
    history: History
    learned: Learned

    def __repr__(self) -> str:
        return f"<Model {self.settings.method}: {len(self.history.log):,} cascades, {self.history.users:,} users>"

    @cached_property
    def ranker(self) -> Ranker:
        return find_method(self.settings.method).ranker(self.history, self.learned.arrays)

    def save(self, path: str | Path) -> None:
        """Write one file. If this fails, an older file at the path stays whole."""
        from iae_fast.storage.model_file import save

        save(self, path)

    def users(self) -> pa.Table:
        """Every known user and the number of cascades that hold them, most popular first."""
        return pa.table({"user": self.history.log.users, "cascades": self.history.popularity})

    def vectors(self) -> pa.Table:
        """The learned vectors: `kind` (influence or susceptibility), `source`, `user` and `vector`."""
        return self.ranker.vectors()

    def info(self) -> dict[str, Any]:
        """The settings, what the training log covers, and what training reported."""
        log = self.history.log
        settings = {name: value for name, value in asdict(self.settings).items() if value is not None}
        first, last = (float(np.nanmin(log.time)), float(np.nanmax(log.time))) if log.timed else (None, None)
        return {
            **settings,
            "cascades": len(log),
            "events": len(log.user),
            "users": self.history.users,
            "sources": len(self.history.sources),
            "first_time": _spell(first, log.dated),
            "last_time": _spell(last, log.dated),
            "triples": 0,
            **self.learned.report,
        }


def _spell(time: float | None, dated: bool) -> str | float | None:
    return datetime.fromtimestamp(time, UTC).isoformat() if dated and time is not None else time
