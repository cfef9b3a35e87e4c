"""Each method gives one answer by every route to its neighbours, or says what a route lacks."""

import pickle
import warnings

import dask.array as da
import numpy as np
import pytest
from sklearn.datasets import load_digits

import nnclust
import nnclust.dask
from nnclust import Neighbors
from support import (
    assert_same_lists,
    far_blobs,
    gaussian_classes,
    make,
    same_partition,
    three_blobs,
)

METHODS = {
    "jarvis_patrick": lambda X, **options: nnclust.jarvis_patrick(X, 12, **options),
    "snn_density": lambda X, **options: nnclust.snn_density(X, 12, **options),
    "snn_hierarchy": lambda X, **options: nnclust.snn_hierarchy(X, 12, **options).cut(min_weight=7),
    "snn_graph": lambda X, **options: nnclust.snn_graph(X, 12, **options).toarray(),
    "sweep": lambda X, **options: nnclust.sweep(X, 12, **options),
    "chameleon": lambda X, **options: nnclust.chameleon(X, 6, **options),
    "leiden": nnclust.leiden,
    "auto_cluster": nnclust.auto_cluster,
    "auto_cluster to a count": lambda X, **options: nnclust.auto_cluster(X, 6, True, **options),
    "auto_levels": nnclust.auto_levels,
    "membership": lambda X, **options: nnclust.membership(X, np.arange(len(X)) // 200, **options),
}


def routes(X, k, metric=None, **options):
    lists = nnclust.knn(X, k, metric, **options)
    chunked = da.from_array(X, chunks=(len(X) // 2 + 1, -1))
    return {
        "object": lists,
        "pickle": pickle.loads(pickle.dumps(lists)),
        "arrays": Neighbors(lists.indices, lists.distances),
        "sparse": Neighbors.from_sparse(lists.to_sparse()),
        "dask": nnclust.dask.knn(chunked, k, metric, **options).compute(),
    }


def drawn(seed):
    """Rows and a metric. Some have copies, some ties, and some are many enough to be sampled."""
    rng = np.random.default_rng(seed)
    metric = ["euclidean", "cosine", "tanimoto", "manhattan"][seed % 4]
    X, _ = gaussian_classes(5, rng.choice([60, 300]), rng.choice([4, 12, 40]), 1.3, seed)
    if metric == "tanimoto":
        X = X @ rng.normal(size=(X.shape[1], 200)) > 0
    elif seed % 3 == 0:
        X = np.round(20 * X)
    return X[rng.permutation(len(X) + seed % 5 * 6) % len(X)], metric


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_one_answer_by_every_route(seed):
    X, metric = drawn(seed)
    every_route = routes(X, 32, metric)
    for name, method in METHODS.items():
        expected = method(X, metric=metric)
        for route, lists in every_route.items():
            assert np.array_equal(method(lists, metric=metric), expected), (name, route)


def rounded_blobs(rng):
    return np.round(rng.normal(0, 4, (40_000, 2)) + np.c_[20, 0] * (np.arange(40_000) % 2)[:, None])


@pytest.mark.parametrize(
    "cluster", [nnclust.auto_cluster, nnclust.leiden, lambda X: nnclust.chameleon(X, 2)]
)
def test_lists_that_copies_fill_say_so(rng, cluster):
    X = rounded_blobs(rng)
    expected = cluster(X)
    for route, lists in routes(X, 20).items():
        if route in ("object", "pickle"):
            np.testing.assert_array_equal(cluster(lists), expected)
            continue
        with pytest.raises(ValueError, match=r"copies fill.*lack.*duplicates='merge'"):
            cluster(lists)
    for lists in routes(X, 20, duplicates="merge").values():
        np.testing.assert_array_equal(cluster(lists), expected)


def test_lists_that_a_few_copies_shorten_say_so(rng):
    X = three_blobs(rng)[[*range(900), 0]]
    lists = nnclust.knn(X, 20)
    with pytest.warns(UserWarning, match="copies fill") as caught:
        labels = nnclust.auto_cluster(Neighbors(lists.indices, lists.distances))
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(labels, nnclust.auto_cluster(X))


@pytest.mark.filterwarnings("error")
def test_cosine_distances_are_known_without_their_name():
    X = load_digits().data
    expected = nnclust.auto_cluster(X, metric="cosine")
    as_lengths = nnclust.knn(X, 20, "cosine")
    as_lengths = nnclust.Neighbors(as_lengths.indices, as_lengths.distances)
    assert not np.array_equal(nnclust.auto_cluster(as_lengths, metric="euclidean"), expected)
    for lists in routes(X, 20, "cosine").values():
        for options in ({}, {"metric": "cosine"}):
            np.testing.assert_array_equal(nnclust.auto_cluster(lists, **options), expected)
    np.testing.assert_array_equal(
        nnclust.auto_cluster(lists.to_sparse(), metric="precomputed"), expected
    )


def test_lists_that_could_be_of_another_metric_ask_for_it():
    X = load_digits().data > 8
    lists = nnclust.knn(X, 60, "tanimoto")
    with pytest.warns(UserWarning, match="name it with metric="):
        nnclust.auto_cluster(Neighbors(lists.indices, lists.distances))
    with warnings.catch_warnings(action="error"):
        nnclust.auto_cluster(Neighbors(lists.indices, lists.distances), metric="euclidean")
        named = Neighbors(lists.indices, lists.distances, metric="jaccard")
        assert named.metric == lists.metric == "tanimoto"
        np.testing.assert_array_equal(nnclust.auto_cluster(named), nnclust.auto_cluster(lists))


@pytest.mark.parametrize("cluster", [nnclust.auto_cluster, nnclust.chameleon])
def test_lists_lack_the_distances_between_their_components(cluster):
    X, truth = far_blobs(5, 60)
    lists = nnclust.knn(X, 20)
    with pytest.raises(ValueError, match=r"5 unlinked parts.*pass the data"):
        cluster(lists, 3)
    assert same_partition(cluster(lists, 5), truth)
    assert not cluster(lists, 1).any()


def test_lists_cannot_see_through_rounding(rng):
    sliced = rng.standard_normal((3000, 2))
    sliced[:, 0] = sliced[:, 0].round()
    crowded = np.repeat(three_blobs(rng), 30, axis=0) + rng.normal(0, 1e-7, (27_000, 8))
    for X in (sliced, crowded):
        with pytest.raises(ValueError, match=r"rounding hides.*pass the data"):
            nnclust.auto_cluster(nnclust.knn(X, 20))


def test_near_copies_that_lists_show_are_merged(rng):
    X = three_blobs(rng)[np.arange(1150) % 900] + rng.normal(0, 1e-7, (1150, 8))
    for lists in routes(X, 20).values():
        np.testing.assert_array_equal(nnclust.auto_levels(lists), nnclust.auto_levels(X))


def test_ties_keep_their_order_through_a_sparse_matrix():
    lists = nnclust.knn(load_digits().data, 20)
    assert_same_lists(Neighbors.from_sparse(lists.to_sparse()), lists)


@pytest.mark.parametrize("duplicates", ["keep", "merge"])
def test_rows_with_nothing_in_them_stay_together(rng, duplicates):
    X = np.abs(three_blobs(rng))[::5]
    X[::3] = 0
    expected = nnclust.jarvis_patrick(X, 8, 4, metric="cosine", duplicates=duplicates)
    assert (expected == 0).tolist() == (~X.any(axis=1)).tolist()
    spread = nnclust.dask.knn(da.from_array(X, (20, -1)), 8, "cosine", duplicates=duplicates)
    np.testing.assert_array_equal(nnclust.dask.jarvis_patrick(spread, kt=4), expected)
    for lists in (nnclust.knn(X, 8, "cosine", duplicates=duplicates), spread.compute()):
        np.testing.assert_array_equal(nnclust.jarvis_patrick(lists, kt=4), expected)


def test_edits_count_where_rows_repeat(rng):
    lists = nnclust.knn(np.tile(rng.random((30, 2)), (2, 1)), 5)
    lists.indices[:, 1:] = -1
    lists.distances[:, 1:] = np.inf
    for edited in (lists, pickle.loads(pickle.dumps(lists))):
        assert nnclust.jarvis_patrick(edited, kt=1).tolist() == [*range(30)] * 2


@pytest.mark.parametrize("metric", [None, "cosine"])
@pytest.mark.parametrize("cluster", [nnclust.auto_cluster, nnclust.jarvis_patrick])
def test_empty_lists_cannot_show_copies_and_say_so(cluster, metric):
    X = np.r_[make("blobs", 300, 8), np.zeros((30, 8))]
    lists = nnclust.knn(X, 20, "cosine")
    assert len(set(cluster(lists)[300:])) == 1
    with pytest.warns(UserWarning, match="30 of these lists are empty"):
        cluster(nnclust.Neighbors(lists.indices, lists.distances, metric=metric))
