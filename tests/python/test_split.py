import pytest
from scipy.spatial.distance import cdist

import nnclust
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
