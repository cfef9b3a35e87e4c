import numpy as np
import pytest
from scipy.spatial.distance import cdist

import nnclust
from reference.folds import least_spread
from support import SMALL_KINDS, make


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("seed", [None, 1])
def test_no_close_pair_crosses_in_any_row_order(rng, kind, seed):
    X = make(kind, 600, 3)
    r = 1 if kind == "lattice" else 0.2
    train, test = nnclust.split(X, r, 0.25, seed)
    assert sorted([*train, *test]) == list(range(600))
    assert len(test) == 150
    assert cdist(X[train], X[test]).min() > r
    order = rng.permutation(600)
    assert sorted(order[nnclust.split(X[order], r, 0.25, seed)[1]]) == test.tolist()
    assert nnclust.split(X, r, 0.25, 2)[1].tolist() != test.tolist()


def test_what_cannot_be_split_is_refused(spirals):
    with pytest.raises(ValueError, match="chain 500 of the 500 rows"):
        nnclust.split(spirals, 1)
    with pytest.raises(ValueError, match="test_size=20 is not a share"):
        nnclust.split(spirals, 0.01, 20)


def test_one_row_is_refused():
    with pytest.raises(ValueError, match="one row"):
        nnclust.split([[1.0]], 1)


@pytest.mark.parametrize("kind", SMALL_KINDS)
def test_folds_are_equal_with_no_close_pair_across_in_any_row_order(rng, kind):
    X, r = make(kind, 603, 3), 1 if kind == "lattice" else 0.2
    folds = nnclust.folds(X, r, 4)
    assert sorted(np.bincount(folds)) == [150, 151, 151, 151]
    assert cdist(X, X)[folds[:, None] != folds].min() > r
    order = rng.permutation(603)
    np.testing.assert_array_equal(nnclust.folds(X[order], r, 4), folds[order])
    assert (nnclust.folds(X, r, 4, random_state=1) != folds).any()


@pytest.mark.parametrize("sizes", [[3, 3, 2, 2, 2], [50, 4, 4, 3, 3, 2, 2], [8, 7, 6, 5, 4, 3]])
@pytest.mark.parametrize("n_folds", [2, 3])
def test_folds_of_few_groups_are_as_even_as_the_reference(sizes, n_folds):
    X = np.repeat(np.arange(len(sizes)), sizes)[:, None]
    assert np.ptp(np.bincount(nnclust.folds(X, 0.5, n_folds))) == least_spread(sizes, n_folds)


def test_classes_and_numbers_are_balanced(rng):
    X = rng.random((2000, 2))
    is_active, potency = X[:, 0] < 0.05, np.exp(8 * X[:, 1])
    classes = [
        ("inactive", "active")[int(one)] if i % 50 else None for i, one in enumerate(is_active)
    ]
    folds = nnclust.folds(X, 0.012, stratify=classes)
    assert np.ptp(np.bincount(folds)) == 0
    assert np.ptp(np.bincount(folds, np.equal(classes, "active"))) <= 2
    folds = nnclust.folds(X, 0.012, stratify=potency)
    assert np.ptp(np.bincount(folds, potency > np.quantile(potency, 0.9))) <= 2
    train, test = nnclust.split(X, 0.012, 0.25, stratify=is_active)
    assert (len(test), cdist(X[train], X[test]).min() > 0.012) == (500, True)
    assert abs(is_active[test].sum() - is_active.sum() / 4) <= 1


def test_folds_that_cannot_be_made_are_refused(spirals):
    with pytest.raises(ValueError, match="into 1 groups, too few for 5 folds"):
        nnclust.folds(spirals, 1)
    with pytest.raises(ValueError, match="n_folds=1 "):
        nnclust.folds(spirals, 0.01, 1)
    with pytest.raises(ValueError, match="3 values for 500 rows"):
        nnclust.folds(spirals, 0.01, stratify=[1, 2, 3])
