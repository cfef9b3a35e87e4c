"""Train/test splits and folds with no close pair across them."""

from numbers import Real
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._data.labels import number_labels
from .._errors import InputError
from .._options import DistanceKeywords, DistanceOptions, shows_options
from .._parameters import Seed, real, seed_or_none, whole
from .._search.call import Labels, Rows, core_options, prepared

_MOST_FOLDS = 1000
_MOST_CLASSES = 20  # more distinct numbers than this are a measurement
_BINS = 10


@shows_options(DistanceOptions)
def split(
    X: Any,
    max_distance: float,
    test_size: float = 0.2,
    random_state: Seed = None,
    *,
    stratify: ArrayLike | None = None,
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
    stratify
        Classes or numbers to balance between the two sets, as in `folds`.
    """
    if not 0 < real("test_size", test_size) < 1:
        raise InputError(
            f"test_size={test_size} is not a share; use a number between 0 and 1",
            option="test_size",
        )
    strata = None if stratify is None else _strata(stratify)
    groups = _chained_groups(X, max_distance, random_state, DistanceOptions(**options))
    if len(groups) < 2:
        raise ValueError("one row cannot be split; give at least two")
    sizes = np.bincount(groups)
    wanted = min(max(round(test_size * len(groups)), 1), len(groups) - 1)
    if strata is None:
        is_test = _take_while_they_fit(sizes, wanted)[groups]
    else:
        is_test = _deal(groups, strata, [len(groups) - wanted, wanted]) == 1
    if 2 * is_test.sum() < wanted or is_test.all():
        raise ValueError(
            f"close pairs chain {sizes.max():,} of the {len(groups):,} rows together, which leaves "
            f"only {len(groups) - sizes.max():,} to test on; lower max_distance"
        )
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


@shows_options(DistanceOptions)
def folds(
    X: Any,
    max_distance: float,
    n_folds: int = 5,
    stratify: ArrayLike | None = None,
    *,
    random_state: Seed = None,
    **options: Unpack[DistanceKeywords],
) -> Labels:
    """A fold for each row, from 0, so that no two rows within `max_distance` are in different ones.

    The folds are as equal in size as that allows; it is an error if one would be empty.
    ``sklearn.model_selection.PredefinedSplit`` takes the result. See `split` for `random_state`,
    and `knn` for `X` and the options from `metric` on.

    Parameters
    ----------
    stratify
        A class or a number for each row, to be spread evenly over the folds. Over 20 distinct
        numbers are taken in tenths by rank. Missing values are a class of their own.
    """
    if not 2 <= whole("n_folds", n_folds) <= _MOST_FOLDS:
        raise InputError(f"n_folds={n_folds} must be from 2 to {_MOST_FOLDS}", option="n_folds")
    strata = None if stratify is None else _strata(stratify)
    groups = _chained_groups(X, max_distance, random_state, DistanceOptions(**options))
    if groups.max() + 1 < n_folds:
        raise ValueError(
            f"close pairs chain the {len(groups):,} rows into {groups.max() + 1} groups, too few "
            f"for {n_folds} folds; lower max_distance"
        )
    quotas = [(len(groups) + fold) // n_folds for fold in reversed(range(n_folds))]
    return _deal(groups, np.zeros_like(groups) if strata is None else strata, quotas)


def _chained_groups(
    X: Any, max_distance: float, random_state: Seed, options: DistanceOptions
) -> NDArray[np.int32]:
    """Each row's group. They are numbered in a random order that the rows' order does not move."""
    radius, seed = real("max_distance", max_distance), seed_or_none(random_state) or 0
    if not radius >= 0:
        raise InputError(
            f"max_distance={max_distance} is not a distance; use 0 or more", option="max_distance"
        )
    with prepared(X, options, radius) as (source, common):
        groups, _ = _core.dbscan(source, radius, 1, None, False, common)
        in_tie_order, _ = _core.sort_rows(source, common)
    turns = np.argsort(np.unique(groups[in_tie_order], return_index=True)[1])
    turns = turns[np.random.default_rng(seed).permutation(len(turns))]
    return np.argsort(turns).astype(np.int32)[groups]


def _take_while_they_fit(sizes: NDArray[np.int64], room: int) -> NDArray[np.bool_]:
    is_taken, turns = np.zeros(len(sizes), bool), np.arange(len(sizes))
    while len(turns := turns[sizes[turns] <= room]):
        taken, turns = np.split(turns, [np.searchsorted(sizes[turns].cumsum(), room, "right")])
        is_taken[taken] = True
        room -= int(sizes[taken].sum())
    return is_taken


def _strata(values: ArrayLike) -> NDArray[np.int32]:
    places, distinct = number_labels(values, keeps_negatives=True)
    are_numbers = distinct.dtype.kind in "iuf" or all(isinstance(x, Real) for x in distinct)
    if are_numbers and len(distinct) > _MOST_CLASSES:
        counts = np.bincount(places[places >= 0])
        order = np.argsort(distinct.astype(float))
        middles = (counts[order].cumsum() - counts[order] / 2)[np.argsort(order)]
        places = np.append(_BINS * middles // counts.sum(), -1)[places]
    return np.unique(places, return_inverse=True)[1].astype(np.int32)


def _deal(groups: NDArray[np.int32], strata: NDArray[np.int32], quotas: list[int]) -> Labels:
    if len(strata) != len(groups):
        raise InputError(
            f"stratify has {len(strata):,} values for {len(groups):,} rows; give one for each",
            option="stratify",
        )
    return _core.deal_groups(groups, strata, quotas, core_options())[groups]
