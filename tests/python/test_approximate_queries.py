"""Approximate search for new rows. Its twin is exact search."""

import functools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from wide_rows import N, curved, hard

import nnclust
from nnclust import Index
from reference.neighbors import recall
from support import assert_same_lists

X, Q = np.split(curved(N + 3000), [N])


@functools.cache
def approximate(metric="euclidean"):
    return Index(X, metric, recall=0.95)


def reached(found, exact):
    return recall(found.distances.tolist(), exact.distances.tolist())


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize("k", [1, 10, 20, 50])
def test_the_recall_is_reached_and_reported(metric, k):
    found, exact = approximate(metric).knn(Q, k), nnclust.knn(X, k, metric, queries=Q)
    assert 0.95 <= reached(found, exact) <= 1
    assert exact.recall == 1 > found.recall
    assert k < 10 or found.recall == pytest.approx(reached(found, exact), abs=0.015)
    same = found.indices == exact.indices
    np.testing.assert_array_equal(found.distances[same], exact.distances[same])
    assert (np.diff(found.distances) >= 0).all()


@pytest.mark.parametrize(
    "kind", ["noise", "noisy", "between", "central", "shifted", "outside", "far"]
)
def test_the_recall_holds_for_queries_unlike_the_data(rng, kind):
    noise = rng.normal(size=Q.shape) * X.std(axis=0)
    unlike = {
        "noise": noise,
        "noisy": Q + noise / 2,
        "between": (Q + Q[::-1]) / 2,
        "central": Q / 3,
        "shifted": Q + noise[0],
        "outside": 2 * Q,
        "far": Q * 10.0 ** rng.uniform(1, 30, (len(Q), 1)),
    }[kind][:800]
    assert reached(approximate().knn(unlike, 10), nnclust.knn(X, 10, queries=unlike)) >= 0.95


@pytest.mark.parametrize("kind", ["noise", "hubs", "near-duplicates", "uneven", "outliers"])
@pytest.mark.parametrize("wanted", [0.7, 0.98])
def test_the_recall_holds_on_hard_data(kind, wanted):
    rows = hard(kind)
    data, queries = np.delete(rows, np.s_[::20], axis=0), rows[::20]
    found = Index(data, recall=wanted).knn(queries, 10)
    assert reached(found, nnclust.knn(data, 10, queries=queries)) >= wanted


def test_rows_with_near_copies_do_not_make_new_ones_look_easy(rng):
    data = np.repeat(X[:2000], 12, axis=0) + rng.normal(0, 0.03, X.shape)
    found = Index(data, recall=0.95).knn(Q, 10)
    assert found.recall > reached(found, nnclust.knn(data, 10, queries=Q)) >= 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("topics", [60, 3000])
def test_tight_topics_do_not_make_new_ones_look_easy(seed, topics):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(topics, 64))[rng.integers(topics, size=N)] + rng.normal(0, 0.3, (N, 64))
    queries = rng.normal(size=(600, 64))
    found = Index(data, recall=0.9).knn(queries, 10)
    assert reached(found, nnclust.knn(data, 10, queries=queries)) >= 0.9


@pytest.mark.parametrize("n_jobs", [1, 5])
def test_one_answer_for_any_order_threads_and_processor(simd, rng, n_jobs):
    order = rng.permutation(N)
    found = Index(X[order], recall=0.95, n_jobs=n_jobs).knn(Q[::-1], 10)
    np.testing.assert_array_equal(order[found.indices[::-1]], approximate().knn(Q, 10).indices)


def test_a_query_gets_the_same_alone_and_from_any_thread():
    index, queries = Index(X, recall=0.95), np.r_[Q[:60], Q[:6] + 1, Q[:6] * 99]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda query: index.knn(query[None], 12).indices[0], queries))
    np.testing.assert_array_equal(alone, approximate().knn(queries, 12).indices)


def test_a_row_finds_itself_and_its_copies():
    data = np.r_[X, X[:50]]
    found = Index(data, recall=0.5).knn(data[:N], 2)
    assert found.recall < 1
    np.testing.assert_array_equal(found.indices[:, 0], np.arange(N))
    np.testing.assert_array_equal(found.indices[:50, 1], N + np.arange(50))


def test_radii_and_long_lists_stay_exact():
    exact = Index(X)
    within = [index.radius_neighbors(Q[:99], 1.2) for index in (approximate(), exact)]
    assert within[0].nnz > 0 == (within[0] != within[1]).nnz
    assert_same_lists(approximate().knn(Q[:9], 300), exact.knn(Q[:9], 300))
    limited = approximate().knn(Q, 10, 1.0)
    assert limited.distances[limited.indices >= 0].max() <= 1 < limited.distances.max()
    assert len(approximate().knn(Q[:0], 10)) == 0


def test_knn_and_assign_take_it_where_it_pays():
    expected, labels = approximate().knn(Q, 10), np.arange(N) % 7
    assert_same_lists(nnclust.knn(X, 10, queries=Q, recall=0.95), expected)
    assert nnclust.knn(X, 10, queries=Q[:20], recall=0.95).recall == 1
    voted = nnclust.assign(X, labels, expected)
    assert (voted != nnclust.assign(X, labels, Q)).any()
    np.testing.assert_array_equal(nnclust.assign(X, labels, Q, recall=0.95), voted)
    np.testing.assert_array_equal(nnclust.assign(approximate(), labels, Q), voted)
    with pytest.raises(ValueError, match=r"recall=0\.9, but the index was built with 0\.95"):
        nnclust.assign(approximate(), labels, Q, recall=0.9)


def test_estimators_search_new_rows_at_their_own_recall():
    model, stages = nnclust.Leiden(recall=0.95).fit(X), set()
    model.progress = lambda stage, _: stages.add(stage)
    np.testing.assert_array_equal(model.predict(Q), nnclust.assign(approximate(), model.labels_, Q))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert model.score_samples(Q).mean() > model.score_samples(Q + 1).mean()
    assert "probing cells" in stages


def test_a_new_topic_that_is_added_is_found_and_stored(tmp_path):
    topic, asked = np.split(0.3 * Q[:, ::-1] + 0.4, [2500])
    index, queries = Index(X, recall=0.95).add(topic), np.r_[asked, Q[:500]]
    found = index.knn(queries, 10)
    assert found.recall < 1
    assert reached(found, nnclust.knn(np.r_[X, topic], 10, queries=queries)) >= 0.95
    nnclust.save(index, tmp_path / "index")
    for again in (nnclust.load(tmp_path / "index"), pickle.loads(pickle.dumps(index))):
        assert_same_lists(again.knn(queries, 10), found)


@pytest.mark.parametrize("wrong", [0, 98, "high"])
def test_a_recall_is_a_share(wrong):
    with pytest.raises((ValueError, TypeError), match="recall="):
        Index(X[:9], recall=wrong)
