"""Inputs with many leaves, cells and blocks: against a scan, scikit-learn and RDKit."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from rdkit.ML.Cluster import Butina
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN

import nnclust
from support import SMALL_KINDS, ignores_row_order, make, run_python, same_partition

KINDS = [*SMALL_KINDS, "heavy", "tight", "outliers", "line"]


def families(n, bits=256, most=1, seed=0):
    rng = np.random.default_rng(seed)
    parents = rng.integers(1, most + 1, (n // 25, bits)) * (rng.random((n // 25, bits)) < 0.15)
    return parents[rng.integers(0, len(parents), n)] * (rng.random((n, bits)) < 0.85)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dim", "p"), [(2, 2), (3, 1), (5, 3), (7, np.inf), (33, 2)])
def test_every_method_finds_the_same_pairs(simd, kind, dim, p):
    X = make(kind, 500 if p == 3 else 1500, dim)
    options = {"metric": "minkowski", "p": p}
    r = np.median(nnclust.knn(X, 15, **options).distances[:, -1])
    for queries in (None, X[::7] * 1.001):
        expected = nnclust.radius_neighbors(X, r, queries, method="scan", **options)
        for method in ("tree", "tiles"):
            found = nnclust.radius_neighbors(X, r, queries, method=method, n_jobs=3, **options)
            for part in ("indptr", "indices", "data"):
                assert np.array_equal(getattr(found, part), getattr(expected, part))


@pytest.mark.parametrize(
    ("metric", "r"), [("euclidean", 1), ("cosine", 0.004), ("correlation", 0.004)]
)
def test_near_duplicates_among_wide_rows(simd, rng, metric, r):
    """Some far pairs agree in half of their columns."""
    X = rng.standard_normal((60, 128))[rng.integers(0, 60, 4200)]
    X += rng.normal(0, 0.06, X.shape)
    X[200:] = rng.standard_normal((4000, 128))
    X[200:300, :64], X[[5, 6]] = X[:100, :64], 0
    expected = nnclust.radius_neighbors(X, r, X[:300], metric=metric)
    found = nnclust.radius_neighbors(X, r, metric=metric)
    assert found.nnz == expected.nnz - 300 > 100
    assert (found[:300] != expected).nnz == 0
    assert same_partition(*(nnclust.dbscan(A, r, 1, metric=metric)[:300] for A in (X, X[:300])))


@pytest.mark.parametrize("scale", [1e-300, 1e-40, 1e40, 1e290])
@pytest.mark.parametrize("method", ["tree", "tiles"])
def test_any_scale(scale, method):
    X = make("blobs", 400, 3)
    expected = nnclust.radius_neighbors(X, 0.5)
    found = nnclust.radius_neighbors(X * scale, 0.5 * scale, method=method)
    assert np.array_equal(found.indices, expected.indices)


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize("dim", [2, 3, 40])
@pytest.mark.parametrize(("k", "min_pts"), [(5, 1), (8, 9), (300, 10), (300, 300)])
def test_dbscan_has_scikit_learns_cores_and_noise(kind, dim, k, min_pts):
    X = make(kind, 3000, dim)
    eps = np.quantile(nnclust.knn(X, k).distances[:, -1], 0.6) * (1 + 1e-7) + 1e-4
    theirs, ours = (
        DBSCAN(eps, min_samples=min_pts).fit(X),
        nnclust.DBSCAN(eps, min_pts, n_jobs=3).fit(X),
    )
    cores = theirs.core_sample_indices_
    assert np.array_equal(ours.core_sample_indices_, cores)
    assert np.array_equal(ours.labels_ < 0, theirs.labels_ < 0)
    assert same_partition(ours.labels_[cores], theirs.labels_[cores])
    assert ignores_row_order(lambda rows: nnclust.dbscan(rows, eps, min_pts), X, 1)


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy", "outliers"])
@pytest.mark.parametrize(("dim", "metric"), [(1, "euclidean"), (2, "euclidean"), (3, "manhattan")])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_bounds_on_large_counts_give_what_counting_does(rng, kind, dim, metric, is_weighted):
    X = make(kind, 2500, dim)
    r = np.quantile(cdist(X[:50], X), 0.2) * (1 + 1e-9)
    weights = rng.integers(0, 21, len(X)) if is_weighted else np.full(len(X), 10)
    for min_pts in (4000, 10**6):
        found = nnclust.dbscan(X, r, min_pts, metric=metric, sample_weight=weights)
        # With five more columns, all zero, the index has too many dimensions to give bounds.
        padded = np.c_[X, np.zeros((len(X), 5))]
        expected = nnclust.dbscan(padded, r, min_pts, metric=metric, sample_weight=weights)
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("kind", [*SMALL_KINDS, "heavy"])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_butina_weighs_whole_leaves_as_it_does_pairs(simd, rng, kind, dim):
    X = make(kind, 2500, dim)
    X, D = X[order := np.lexsort(X.T[::-1])], cdist(X, X)[np.ix_(order, order)]
    r, weights = np.quantile(D[::50], 0.15) * (1 + 1e-9), rng.integers(0, 4, len(X))
    ours, theirs = (
        nnclust.butina(rows, r, True, metric=metric, sample_weight=weights)
        for rows, metric in ((X, "euclidean"), (D, "precomputed"))
    )
    np.testing.assert_array_equal(ours[0], theirs[0])
    np.testing.assert_array_equal(X[ours[1]], X[theirs[1]])


def rdkit_butina(D, order, cutoff):
    """RDKit breaks ties by the later row."""
    order = order[::-1]
    lower = D[np.ix_(order, order)][np.tril_indices(len(D), -1)]
    return [order[list(own)] for own in Butina.ClusterData(lower, len(D), cutoff, isDistData=True)]


@pytest.mark.parametrize(
    ("X", "metric", "cutoff"),
    [
        (families(1200), "jaccard", 0.3),
        (families(1200), "jaccard", 0.9),
        (make("blobs", 1200, 2), "euclidean", 0.1),
        (make("lattice", 1200, 2), "euclidean", 30),
        (make("blobs", 1200, 40), "euclidean", 6),
    ],
)
def test_butina_equals_rdkits(X, metric, cutoff):
    labels, centroids = nnclust.butina(X, cutoff, True, metric=metric)
    clusters = rdkit_butina(cdist(X, X, metric), np.lexsort(X.T[::-1]), cutoff)
    assert {own[0]: sorted(own) for own in clusters} == {
        centroid: np.flatnonzero(labels == label).tolist()
        for label, centroid in enumerate(centroids)
    }


@pytest.mark.parametrize(
    ("X", "metric"),
    [
        (make("blobs", 2500, 2), "euclidean"),
        (make("copies", 2500, 3), "manhattan"),
        (make("lattice", 2500, 40), "euclidean"),
        (make("blobs", 2500, 40) - 4, "cosine"),
        (families(2500), "tanimoto"),
        (families(2500, most=4), "minmax"),
        (sparse.csr_array(families(2500, most=99)), "cosine"),
    ],
)
def test_maxmin_with_many_rounds(simd, X, metric):
    picks = nnclust.maxmin(X, 700, metric=metric)
    D = nnclust.radius_neighbors(X, np.inf, X[picks], metric=metric).toarray()
    gaps = np.minimum.accumulate(D)[:-1]
    order = np.lexsort((X.toarray() if sparse.issparse(X) else X).T[::-1])
    for turn, own in enumerate(gaps, 1):
        own[picks[:turn]] = -1
    assert picks.tolist() == [order[0], *order[gaps[:, order].argmax(axis=1)]]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_wide_radius_keeps_no_pairs_and_lists_are_refused():
    output = run_python("""
        import numpy as np, nnclust
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        rng = np.random.default_rng(0)
        plane, wide = rng.random((2_000_000, 2)), rng.random((12_000, 40))
        before = peak()
        for X, r in ((plane[:50_000], 0.7), (wide, 3)):
            assert nnclust.butina(X, r).max() < 50 and nnclust.dbscan(X, r).max() == 0
        grown = peak() - before
        try:
            nnclust.radius_neighbors(plane, 1)
        except MemoryError as error:
            print(grown, error)
    """)
    assert int(output.split()[0]) < 100_000
    assert "lower max_distance" in output


class TestFingerprintsNeedNoMetric:
    bits = families(200, 1001)

    @pytest.fixture
    def vectors(self):
        return [DataStructs.CreateFromBitString("".join(map(str, row))) for row in self.bits]

    def test_packed_bits(self):
        X = nnclust.PackedBits(np.packbits(self.bits, axis=1))
        assert np.array_equal(
            nnclust.butina(X, 0.3), nnclust.butina(self.bits, 0.3, metric="tanimoto")
        )
        with pytest.raises(ValueError, match="does not fit PackedBits"):
            nnclust.butina(X, 0.3, metric="euclidean")

    def test_rdkits_vectors_are_their_bits(self, vectors):
        expected = nnclust.knn(self.bits, 5, "tanimoto").indices
        for given in (vectors, tuple(vectors), pd.Series(vectors, range(7, 207))):
            assert np.array_equal(nnclust.knn(given, 5).indices, expected)
        assert np.array_equal(*(nnclust.knn(X, 5, "hamming").indices for X in (vectors, self.bits)))
        forms = [vectors, self.bits, sparse.csr_array(self.bits)]
        for X in forms:
            model = pickle_copy(
                nnclust.Butina(0.3, metric=None if X is vectors else "tanimoto").fit(X)
            )
            assert all(np.array_equal(model.predict(Q), model.labels_) for Q in forms)

    @pytest.mark.parametrize("gap", [0, 127, 128, 16511, 16512, 2113663, 2113664, 5_000_000])
    def test_every_length_of_gap(self, gap):
        vectors = [DataStructs.ExplicitBitVect(gap + 9) for _ in range(2)]
        vectors[0].SetBitsFromList([gap, gap + 8])
        vectors[1].SetBitsFromList([0, gap // 2, gap + 3, gap + 8])
        similarity = DataStructs.TanimotoSimilarity(*vectors)
        assert nnclust.radius_neighbors(vectors, 1).data == pytest.approx(1 - similarity)

    @pytest.mark.parametrize("kind", ["Sparse", "Count", "SparseCount"])
    def test_rdkits_other_vectors(self, kind):
        generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
        smiles = ["CCO", "CCCO", "CCCCCCO", "c1ccccc1O", "c1ccccc1CCO", "CC(=O)OCC"]
        vectors = [
            getattr(generator, f"Get{kind}Fingerprint")(Chem.MolFromSmiles(s)) for s in smiles
        ]
        expected = [DataStructs.BulkTanimotoSimilarity(own, vectors) for own in vectors]
        np.testing.assert_allclose(
            1 - nnclust.radius_neighbors(vectors, 1).toarray(), expected, atol=1e-15
        )

    def test_mistakes_are_named(self, vectors):
        with pytest.raises(TypeError, match="row 0 is None"):
            nnclust.butina([None, *vectors], 0.3)
        with pytest.raises(ValueError, match="row 200 has 8 bits"):
            nnclust.butina([*vectors, DataStructs.ExplicitBitVect(8)], 0.3)


def pickle_copy(model):
    return pickle.loads(pickle.dumps(model))
