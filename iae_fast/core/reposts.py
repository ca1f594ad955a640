"""What each repost in a table of posts belongs to, so that a repost of it can be placed, in another file or later."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.vocabulary import Vocabulary
from iae_kernels.support.arrays import Int32s, UInt64s

NO_USER = -1
_ABSENT_USER = -2


class Reposts(NamedTuple):
    """It has its own lists of names, and so stays right when a log is cut or numbered anew."""

    post: UInt64s
    """The hash of the repost's own id."""
    cascade: Int32s
    """Among `ids`."""
    user: Int32s
    """Among `users`, or NO_USER. It is kept so that erasing a user erases their reposts."""
    ids: pa.Array
    users: pa.Array

    def distinct(self) -> Reposts:
        """Each once, in an order that does not depend on how the log was divided."""
        post, first = np.unique(self.post, return_index=True)
        return self._replace(post=post, cascade=self.cascade[first], user=self.user[first])


def reposts_among(parts: Sequence[Reposts | None], ids: pa.Array, users: pa.Array) -> Reposts | None:
    """The reposts of these cascades by these users, numbered by these lists."""
    known_ids, known_users, columns = Vocabulary(ids), Vocabulary(users), []
    for part in filter(None, parts):
        cascade, numbers = known_ids.numbers(part.ids)[part.cascade], known_users.numbers(part.users)
        user = np.append(np.where(numbers < 0, _ABSENT_USER, numbers), np.int32(NO_USER))[part.user]
        kept = (cascade >= 0) & (user != _ABSENT_USER)
        columns.append((part.post[kept], cascade[kept], user[kept]))
    if not columns:
        return None
    post, cascade, user = map(np.concatenate, zip(*columns, strict=True))
    return Reposts(post, cascade, user, ids, users)
