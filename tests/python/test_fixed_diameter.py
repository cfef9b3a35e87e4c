import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import haversine_distances

import nnclust
from nnclust import fixed_diameter
from reference import metrics
from reference.fixed_diameter import fixed_diameter as reference
from support import SMALL_KINDS, make, same_partition


def between_quantiles(distances):
    """Diameters from tiny to nearly all, none so close to a distance that rounding could matter."""
    return np.quantile(distances, [0.0005, 0.01, 0.1, 0.5, 0.999]) * (1 + 1e-7)


@pytest.mark.parametrize(
    ("diameter", "expected"),
    [(5.5, [[50, 0, 0], [0, 50, 12], [0, 0, 38]]), (8.9, [[50, 50, 0], [0, 0, 50]])],
)
def test_iris(diameter, expected):
    X, species = load_iris(return_X_y=True)
    labels = fixed_diameter(X, diameter, metric="manhattan")
    counts = [np.bincount(species[labels == c], minlength=3).tolist() for c in np.unique(labels)]
    assert counts == expected


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "hamming", "cosine"])
def test_equals_the_reference(kind, metric):
    X = make(kind, 130, 3)
    distance = getattr(metrics, metric)
    for diameter in [0, 0.05, 1, 2, 9]:
        expected = reference(X.tolist(), diameter, distance)
        assert fixed_diameter(X, diameter, metric=metric).tolist() == expected
        assert fixed_diameter(X, diameter, metric=distance).tolist() == expected


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "tight", "outliers", "line"])
@pytest.mark.parametrize("dim", [1, 2, 6, 30])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_the_indexes_equal_a_scan_and_keep_the_bound(simd, kind, dim, metric):
    X = make(kind, 900, dim)
    table = squareform(pdist(X, metric))
    for diameter in between_quantiles(table):
        labels = fixed_diameter(X, diameter, metric=metric)
        assert table[labels[:, None] == labels].max() <= diameter
        np.testing.assert_array_equal(labels, fixed_diameter(table, diameter, metric="precomputed"))


@pytest.mark.parametrize("metric", ["cosine", "correlation", "haversine", "minkowski"])
def test_other_dense_metrics(rng, metric):
    X = rng.uniform(-1.5, 1.5, (1500, 2 if metric == "haversine" else 7))
    options = {"p": 0.5} if metric == "minkowski" else {}
    table = (
        haversine_distances(X) if metric == "haversine" else squareform(pdist(X, metric, **options))
    )
    for diameter in between_quantiles(table):
        expected = fixed_diameter(table, diameter, metric="precomputed")
        np.testing.assert_array_equal(
            fixed_diameter(X, diameter, metric=metric, **options), expected
        )


@pytest.mark.parametrize("diameter", [0, 0.3, 0.5, 0.8, 1])
def test_fingerprints(simd, rng, diameter):
    bits = rng.random((3000, 24)) < rng.random((3000, 1)) * 0.5
    both = bits @ bits.T.astype(float)
    either = bits.sum(1) + bits.sum(1)[:, None] - both
    expected = fixed_diameter(
        (either - both) / np.maximum(either, 1), diameter, metric="precomputed"
    )
    wide = sparse.hstack([sparse.csr_array(bits), sparse.csr_array((3000, 10_000))])
    for X in (nnclust.PackedBits(np.packbits(bits, axis=1)), wide):
        np.testing.assert_array_equal(fixed_diameter(X, diameter, metric="tanimoto"), expected)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("diameter", [0, 0.3, 1, 1.5, 3])
def test_sparse_rows_equal_dense(rng, metric, diameter):
    X = rng.integers(-1, 4, (700, 40)) * (rng.random((700, 40)) < 0.05)
    labels = fixed_diameter(sparse.csr_array(X), diameter, metric=metric)
    np.testing.assert_array_equal(labels, fixed_diameter(X, diameter, metric=metric))


def test_zero_groups_identical_rows():
    X = make("copies", 5000, 3)
    assert same_partition(
        fixed_diameter(X, 0), np.unique(X, axis=0, return_inverse=True)[1].ravel()
    )


@pytest.mark.parametrize("scale", [1e-3, 1e200, 1e-200])
def test_scale_does_not_matter(spirals, scale):
    assert same_partition(
        fixed_diameter(spirals * scale, 0.4 * scale), fixed_diameter(spirals, 0.4)
    )


def test_a_seed_gives_its_own_order_and_keeps_the_bound(spirals):
    first, again, other = (fixed_diameter(spirals, 0.4, seed) for seed in (1, 1, 2))
    assert same_partition(first, again)
    assert not same_partition(first, other)
    drawn = fixed_diameter(spirals, 0.4, np.random.default_rng(0))
    assert nnclust.summarize(spirals, drawn)["diameter"].max() <= 0.4


def test_one_row_and_no_limit(spirals):
    assert fixed_diameter([[1, 2]], 1).tolist() == [0]
    assert not fixed_diameter(spirals, np.inf).any()


def test_errors(spirals):
    for diameter in (-1, np.nan):
        with pytest.raises(ValueError, match="diameter"):
            fixed_diameter(spirals, diameter)
    nn = nnclust.knn(spirals, 5)
    for X, metric in ((nn, "euclidean"), (nn.to_sparse(), "precomputed")):
        with pytest.raises(ValueError, match="pass the data"):
            fixed_diameter(X, 1, metric=metric)


@pytest.mark.parametrize("kind", ["blobs", "lattice", "outliers"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_large_clusters_of_wide_rows(simd, kind, metric):
    X = make(kind, 1800, 40)
    table = nnclust.radius_neighbors(X, np.inf, metric=metric).toarray()
    for diameter in np.quantile(table[::9], [0.9, 0.99], method="lower"):
        expected = fixed_diameter(table, diameter, metric="precomputed")
        np.testing.assert_array_equal(fixed_diameter(X, diameter, metric=metric), expected)


@pytest.mark.parametrize("seed", [None, 0, 1, 2])
def test_copies_stay_together(seed):
    X = np.array([[0], [1], [1.6], [1]])
    for data, metric in [(X, "euclidean"), (squareform(pdist(X)), "precomputed")]:
        model = nnclust.FixedDiameter(1.5, seed, metric=metric).fit(data)
        assert model.labels_[1] == model.labels_[3]
        np.testing.assert_array_equal(model.predict(data), model.labels_)
