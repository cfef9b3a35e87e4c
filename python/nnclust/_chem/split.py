"""A train/test split with no close pair across it."""

from typing import Any, Unpack

import numpy as np

from .. import _core
from .._errors import InputError
from .._options import DistanceKeywords, DistanceOptions, shows_options
from .._parameters import Seed, real, seed_or_none
from .._search.call import Rows, prepared


@shows_options(DistanceOptions)
def split(
    X: Any,
    max_distance: float,
    test_size: float = 0.2,
    random_state: Seed = None,
    **options: Unpack[DistanceKeywords],
) -> tuple[Rows, Rows]:
    """Split the rows so that no test row is within `max_distance` of a training row.

    Returns the indices of the training rows and of the test rows.
    Groups of rows that are chained by close pairs go to the test set whole, in a random order, as
    long as they fit. See `knn` for `X` and the options from `metric` on.

    Parameters
    ----------
    test_size
        The share of the rows to test on. It is an error if the groups allow under half of that.
    random_state
        Another seed gives another split. None is the seed 0. Row order does not change the split,
        except for precomputed distances and items that cannot be sorted.
    """
    if not 0 < real("test_size", test_size) < 1:
        raise InputError(
            f"test_size={test_size} is not a share; use a number between 0 and 1",
            option="test_size",
        )
    radius, seed = real("max_distance", max_distance), seed_or_none(random_state) or 0
    if not radius >= 0:
        raise InputError(
            f"max_distance={max_distance} is not a distance; use 0 or more", option="max_distance"
        )
    with prepared(X, DistanceOptions(**options), radius) as (source, common):
        groups, _ = _core.dbscan(source, radius, 1, None, False, common)
        in_tie_order, _ = _core.sort_rows(source, common)
    if len(groups) < 2:
        raise ValueError("one row cannot be split; give at least two")
    sizes = np.bincount(groups)
    turns = np.argsort(np.unique(groups[in_tie_order], return_index=True)[1])
    turns = turns[np.random.default_rng(seed).permutation(len(turns))]

    room = wanted = min(max(round(test_size * len(groups)), 1), len(groups) - 1)
    is_test = np.zeros(len(sizes), bool)
    while len(turns := turns[sizes[turns] <= room]):
        taken, turns = np.split(turns, [np.searchsorted(sizes[turns].cumsum(), room, "right")])
        is_test[taken] = True
        room -= int(sizes[taken].sum())
    if 2 * room > wanted:
        raise ValueError(
            f"close pairs chain {sizes.max():,} of the {len(groups):,} rows together, which leaves "
            f"only {wanted - room:,} to test on; lower max_distance"
        )
    return np.flatnonzero(~is_test[groups]), np.flatnonzero(is_test[groups])
