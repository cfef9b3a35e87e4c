"""Cluster numbers that last from one clustering to the next."""

from typing import SupportsInt

import numpy as np
from numpy.typing import NDArray

from .._search.call import Labels

_CHANGES = np.dtype(
    [("cluster", np.int64), ("previous", np.int64), ("change", "U6"), ("size", np.int64)]
)


def number_by_overlap(
    before: Labels, after: Labels, unused: int
) -> tuple[NDArray[np.int64], NDArray[np.void]]:
    """The lasting number of each of `after`'s labels, and what changed.

    `after` labels the rows of `before` and then more. An earlier cluster hands its number to the
    one that took most of it, unless another gave that more rows. Numbers from `unused` on are free.
    """
    count = int(after.max(initial=-1)) + 1
    sizes = np.bincount(after + 1, minlength=count + 1)[1:]
    codes, shared = np.unique(
        (before + 1) * (count + 1) + after[: len(before)] + 1, return_counts=True
    )
    order = np.argsort(-shared, kind="stable")
    old, new = (part[order] - 1 for part in np.divmod(codes, count + 1))
    # Largest overlap first, so each cluster's first entry is where most of it went, or came from.
    heirs = dict(zip(old[::-1].tolist(), new[::-1].tolist(), strict=True))
    sources = {
        n: (o, rows)
        for o, n, rows in zip(
            old[::-1].tolist(), new[::-1].tolist(), shared[order][::-1].tolist(), strict=True
        )
    }

    numbers = np.full(count, -1)
    changes: list[tuple[SupportsInt, int, str, SupportsInt]] = []
    for own, heir in zip(old.tolist(), new.tolist(), strict=True):
        if own < 0 or heirs[own] != heir:
            continue
        if heir < 0:
            changes.append((-1, own, "gone", 0))
        elif numbers[heir] < 0:
            numbers[heir] = own
            changes.append((own, own, "kept", sizes[heir]))
        else:
            changes.append((numbers[heir], own, "merged", sizes[heir]))
    for label in np.flatnonzero((numbers < 0) & (sizes > 0)).tolist():
        numbers[label], unused = unused, unused + 1
        source, rows = sources.get(label, (-1, 0))
        is_split = source >= 0 and 2 * rows > sizes[label]
        changes.append(
            (
                numbers[label],
                source if is_split else -1,
                "split" if is_split else "new",
                sizes[label],
            )
        )
    return numbers, np.sort(np.array(changes, _CHANGES), order=["cluster", "previous"])


def with_borders_kept(before: Labels, after: Labels) -> Labels:
    """`after`, but a row does not move from one cluster that lasts to another: a new fit draws such
    borders a little differently by chance."""
    unused = int(before.max()) + 1
    numbers, _ = number_by_overlap(before, after, unused)
    lasts = (numbers >= 0) & (numbers < unused)
    label_of = np.full(unused + 1, -1)
    label_of[numbers[lasts]] = np.flatnonzero(lasts)
    own, moved = label_of[before], after[: len(before)]
    stays = (own >= 0) & np.append(lasts, False)[moved]
    return np.append(np.where(stays, own, moved), after[len(before) :])
