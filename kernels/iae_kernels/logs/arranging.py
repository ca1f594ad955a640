"""Put a log's rows in the order of cascades. A row's key is its time, or whatever stands in for that."""

from typing import NamedTuple

from iae_kernels.support.arrays import Float64s, Int32s, Int64s
from iae_kernels.support.jit import kernel


class Rows(NamedTuple):
    """Cascade c owns rows `offsets[c]:offsets[c + 1]`."""

    offsets: Int64s
    user: Int32s
    key: Float64s


@kernel
def count_rows(cascade: Int32s, offsets: Int64s) -> bool:
    """Fill zeroed `offsets` as for rows grouped by cascade. Returns whether they already are."""
    grouped, last = True, 0
    for row in range(len(cascade)):
        offsets[cascade[row] + 1] += 1
        grouped &= cascade[row] >= last
        last = cascade[row]
    for c in range(1, len(offsets)):
        offsets[c] += offsets[c - 1]
    return grouped


@kernel
def group_rows(
    cascade: Int32s, user: Int32s, key: Float64s, cursors: Int64s, to_user: Int32s, to_key: Float64s
) -> None:
    """Copy each row to the next free place of its cascade."""
    for row in range(len(cascade)):
        place = cursors[cascade[row]]
        cursors[cascade[row]] = place + 1
        to_user[place] = user[row]
        to_key[place] = key[row]


@kernel
def sort_rows(offsets: Int64s, user: Int32s, key: Float64s, spare_user: Int32s, spare_key: Float64s) -> None:
    """Merge sort each cascade by key, in place. It is stable, and linear on rows that are in order."""
    for c in range(len(offsets) - 1):
        start, end = offsets[c], offsets[c + 1]
        row = start + 1
        while row < end and key[row - 1] <= key[row]:
            row += 1
        width = 1
        while row < end and width < end - start:
            middle = start + width
            while middle < end:
                if key[middle - 1] > key[middle]:
                    for i in range(width):
                        spare_user[i] = user[middle - width + i]
                        spare_key[i] = key[middle - width + i]
                    left, right, stop = 0, middle, min(middle + width, end)
                    while left < width:
                        place = right - width + left
                        if right < stop and key[right] < spare_key[left]:
                            user[place], key[place] = user[right], key[right]
                            right += 1
                        else:
                            user[place], key[place] = spare_user[left], spare_key[left]
                            left += 1
                middle += 2 * width
            width *= 2


@kernel
def write_cascades(
    order: Int64s,
    rows: Rows,
    source: Int32s,
    source_key: Float64s,
    seen: Int32s,
    to: Rows,
    position: Int32s,
    vocabulary: Int32s,
) -> int:
    """Copy cascades in the given order, source first and each user once, numbering users as they appear.

    `seen` starts at -1 and holds, for each old user number, the last cascade and the new number.
    `vocabulary` receives the old number for each new one. Returns how many users there are.
    """
    users, place = 0, 0
    for i in range(len(order)):
        c, first = order[i], place
        for row in range(rows.offsets[c] - 1, rows.offsets[c + 1]):
            user = source[c] if place == first else rows.user[row]
            key = source_key[c] if place == first else rows.key[row]
            if seen[user, 0] == i:
                continue
            if seen[user, 0] < 0:
                seen[user, 1] = users
                vocabulary[users] = user
                users += 1
            seen[user, 0] = i
            tied = place > first + 1 and key == to.key[place - 1]
            position[place] = position[place - 1] if tied else place - first
            to.user[place], to.key[place] = seen[user, 1], key
            place += 1
        to.offsets[i + 1] = place
    return users
