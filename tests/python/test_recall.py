"""Approximate search. Its twin is exact search, which the other tests hold to the reference."""

import functools

import numpy as np
import pytest
from scipy import sparse
from wide_rows import N, curved, hard

import nnclust
from nnclust.cli import main
from reference.neighbors import recall
from support import assert_same_lists


def is_approximate(call, X, **settings):
    """By the stage that follows the sampling."""

    def stop(stage, _):
        if stage in ("probing cells", "finding neighbours"):
            raise InterruptedError(stage)

    with pytest.raises(InterruptedError) as stopped:
        call(X, progress=stop, **settings)
    return str(stopped.value) == "probing cells"


@functools.cache
def approximate(metric="euclidean"):
    return nnclust.knn(curved(), 10, metric, recall=0.95)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_the_recall_is_reached_and_reported(metric):
    found, exact = approximate(metric), nnclust.knn(curved(), 10, metric)
    reached = recall(found.distances.tolist(), exact.distances.tolist())
    assert 0.95 <= reached < 1
    assert found.recall == pytest.approx(reached, abs=0.015)
    assert exact.recall == 1
    same = found.indices == exact.indices
    np.testing.assert_array_equal(found.distances[same], exact.distances[same])
    assert (np.diff(found.distances) >= 0).all()
    assert nnclust.knn(found, 10).recall == found.recall


@pytest.mark.parametrize("kind", ["noise", "hubs", "near-duplicates", "uneven", "outliers"])
@pytest.mark.parametrize("wanted", [0.7, 0.98])
def test_the_recall_holds_on_hard_data(kind, wanted):
    X = hard(kind)
    found, exact = nnclust.knn(X, 10, recall=wanted), nnclust.knn(X, 10)
    assert recall(found.distances.tolist(), exact.distances.tolist()) >= wanted


@pytest.mark.parametrize("seed", range(8))
def test_no_group_falls_far_below_the_recall(seed):
    rng = np.random.default_rng(seed)
    X, wanted = curved(60_000).astype(float), rng.choice([0.8, 0.9, 0.95])
    spread = X.std(axis=0)
    # The far ones stay under half a percent, past which they would set the scale of the codes.
    shapes = [(offset, 10 ** rng.uniform(-3, 0.3)) for offset in (1.2, 3, 10 ** rng.uniform(1, 9))]
    shapes += [(0, width) for width in (1, 2, *10 ** rng.uniform(-5, -1, 8))]
    groups = np.arange(50 * len(shapes)).reshape(-1, 50)
    for rows, (offset, width) in zip(groups, shapes, strict=True):
        centre = X[rows[0]] + offset * spread * rng.normal(size=41)
        X[rows] = centre + width * spread * rng.normal(size=(50, 41))
    found = nnclust.knn(X, 15, recall=wanted)
    assert found.recall < 1
    farthest = nnclust.knn(X, 16, queries=X[groups.ravel()]).distances[:, -1:]
    is_true = found.distances[groups.ravel()] <= farthest
    assert is_true.reshape(len(groups), -1).mean(axis=1).min() >= wanted - 0.1


@pytest.mark.parametrize("cluster", [nnclust.auto_cluster, nnclust.leiden])
@pytest.mark.slow
def test_groups_far_out_along_one_column_stay_apart(cluster):
    X = curved(80_000).copy()
    X[:300, 0] += np.repeat([300, 600, 900], 100)
    labels = cluster(X)
    assert is_approximate(cluster, X)
    assert np.bincount(labels)[:3].tolist() == [100] * 3
    assert labels[:300].tolist() == [0] * 100 + [1] * 100 + [2] * 100


@pytest.mark.parametrize("n_jobs", [1, 5])
def test_one_answer_for_any_order_threads_and_processor(simd, rng, n_jobs):
    order = rng.permutation(N)
    found = nnclust.knn(curved()[order], 10, recall=0.95, n_jobs=n_jobs)
    np.testing.assert_array_equal(order[found.indices], approximate().indices[order])
    assert found.recall == approximate().recall < 1


@pytest.mark.parametrize("stack", [20, 200])
def test_copies_and_crowds_of_near_copies_are_found(stack):
    X = curved().astype(float)
    X[:stack] = X[0] + 1e-9 * X[:stack]
    X[-100:] = X[300:400]
    found, exact = nnclust.knn(X, 10, recall=0.9), nnclust.knn(X, 10)
    assert found.recall < 1
    np.testing.assert_array_equal(found.indices[:stack], exact.indices[:stack])
    np.testing.assert_array_equal(found.indices[-100:, 0], np.arange(300, 400))


def test_a_limit_and_empty_rows():
    X = curved().copy()
    X[:3] = 0
    found = nnclust.knn(X, 10, "cosine", 0.05, recall=0.9)
    assert found.recall < 1
    assert (found.indices[:3] == -1).all()
    assert found.distances[found.indices >= 0].max() <= 0.05


def test_other_inputs_stay_exact():
    X = curved()[:3000]
    for data, metric in [
        (X, "euclidean"),
        (curved(), "manhattan"),
        (sparse.csr_array(X), "cosine"),
    ]:
        found = nnclust.knn(data, 5, metric, recall=0.5)
        assert found.recall == 1
        assert_same_lists(found, nnclust.knn(data, 5, metric))
    assert nnclust.Neighbors(found.indices).recall is None


def test_clusterings_take_it(tmp_path, capsys):
    X, expected = curved(), nnclust.jarvis_patrick(approximate(), 10, 4)
    assert not np.array_equal(expected, nnclust.jarvis_patrick(X, 10, 4))
    np.testing.assert_array_equal(nnclust.jarvis_patrick(X, 10, 4, recall=0.95), expected)
    model = nnclust.JarvisPatrick(10, 4, recall=0.95).fit(X)
    np.testing.assert_array_equal(model.predict(X[:50]), expected[:50])
    np.save(tmp_path / "X.npy", X)
    assert main(["jp", str(tmp_path / "X.npy"), "-k10", "--kt=4", "--recall=0.95"]) == 0
    assert capsys.readouterr().out.split()[1:] == list(map(str, expected))


@pytest.mark.parametrize(
    "call",
    [
        nnclust.snn_density,
        nnclust.snn_graph,
        nnclust.snn_hierarchy,
        nnclust.sweep,
        functools.partial(nnclust.chameleon, n_clusters=2),
    ],
)
def test_every_search_takes_it(call):
    assert is_approximate(call, curved(), recall=0.8)


def membership_of_one(X, **options):
    return nnclust.membership(X, np.zeros(len(X), int), **options)


@pytest.mark.parametrize(
    "cluster", [nnclust.auto_cluster, nnclust.auto_levels, nnclust.leiden, membership_of_one]
)
@pytest.mark.slow
def test_it_is_automatic_on_large_wide_data(cluster):
    assert is_approximate(cluster, curved(80_000))
    assert not is_approximate(cluster, curved(80_000), recall=None)
    assert not is_approximate(cluster, curved(5000))


@pytest.mark.parametrize("wrong", [0, -0.5, 98, np.nan, "high", True])
def test_a_recall_is_a_share(spirals, wrong):
    with pytest.raises((ValueError, TypeError), match="recall="):
        nnclust.knn(spirals, 5, recall=wrong)
