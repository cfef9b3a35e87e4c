"""update, score_samples, and the confidence of a vote."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import nnclust
from nnclust._cluster.numbering import number_by_overlap
from reference import auto_cluster as reference
from reference.neighbors import knn as reference_knn
from reference.predict import assign, nearest
from support import gaussian_classes, same_partition

X, TRUTH = gaussian_classes(6, 120, 12, 2)
ORDER = np.random.default_rng(0).permutation(len(X))
X, TRUTH = X[ORDER], TRUTH[ORDER]
VOTERS = [nnclust.AutoCluster(), nnclust.AutoCluster(noise=True), nnclust.Leiden()]


def test_each_kind_of_change():
    before = np.repeat([0, 0, 1, 2, 7], [6, 3, 5, 2, 4])
    after = np.repeat([3, 0, 1, 1, -1, 2], [6, 3, 5, 2, 4, 5])
    numbers, changes = number_by_overlap(before, after, 9)
    assert numbers.tolist() == [9, 1, 10, 0]
    assert changes.tolist() == [
        (-1, 7, "gone", 0),
        (0, 0, "kept", 6),
        (1, 1, "kept", 7),
        (1, 2, "merged", 7),
        (9, 0, "split", 3),
        (10, -1, "new", 5),
    ]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("estimator", VOTERS, ids=repr)
def test_clusters_stay_and_a_new_topic_opens_one(estimator, form):
    is_old = (np.arange(len(X)) < 600) & (TRUTH != 5)
    model = clone(estimator).fit(form(X[is_old]))
    before = model.labels_
    assert model.update(form(X[~is_old])) is model
    np.testing.assert_array_equal(model.labels_[: len(before)], before)
    assert model.changes_["change"].tolist() == ["kept"] * 5 + ["new"]
    assert (model.labels_[len(before) :][TRUTH[~is_old] == 5] == 5).mean() > 0.8
    assert (len(model.support_), model.predict(form(X[TRUTH == 5].mean(0, keepdims=True)))[0]) == (
        6,
        5,
    )
    assert model.update(form(X[:50] + 0.1)).changes_["change"].tolist() == ["kept"] * 6


@pytest.mark.parametrize("estimator", VOTERS, ids=repr)
def test_much_growth_shows_finer_clusters(estimator):
    model = clone(estimator).fit(X[:24])
    model.update(X[24:])
    is_placed = model.labels_ >= 0
    assert adjusted_rand_score(TRUTH[is_placed], model.labels_[is_placed]) > 0.9
    assert (model.support_[model.labels_[is_placed]] > 0).all()


def test_a_topic_gathers_over_small_updates():
    model = nnclust.AutoCluster().fit(X[TRUTH != 5])
    for batch in np.split(X[TRUTH == 5][:48], 12):
        model.update(batch)
    assert adjusted_rand_score(np.r_[TRUTH[TRUTH != 5], [5] * 48], model.labels_) > 0.98
    assert model.probabilities_.shape == model.labels_.shape


@pytest.mark.parametrize(
    "estimator",
    [
        nnclust.JarvisPatrick(),
        nnclust.SNNDensity(),
        nnclust.DBSCAN(3),
        nnclust.FixedDiameter(8),
        nnclust.Chameleon(6),
    ],
    ids=repr,
)
def test_the_rest_give_a_new_fit_and_use_no_number_twice(estimator):
    model, seen = clone(estimator).fit(X[:300]), set()
    for end in (400, 500, 720):
        seen |= (before := set(model.labels_))
        model.update(X[len(model.labels_) : end])
        assert same_partition(model.labels_, clone(estimator).fit(X[:end]).labels_)
        assert not (set(model.labels_) - before - {-1}) & seen
        np.testing.assert_array_equal(model.predict(X[:end]), model.labels_)


def test_butina_keeps_its_centroids():
    model = nnclust.Butina(4.5).fit(X[:300])
    before, centroids, taken = model.labels_, model.centroids_, model.predict(X[300:])
    model.update(X[300:])
    np.testing.assert_array_equal(model.labels_[:300], before)
    np.testing.assert_array_equal(model.centroids_[: len(centroids)], centroids)
    np.testing.assert_array_equal(model.labels_[300:][taken >= 0], taken[taken >= 0])
    assert same_partition(model.labels_[300:][taken < 0], nnclust.butina(X[300:][taken < 0], 4.5))
    np.testing.assert_array_equal(model.labels_[model.centroids_], np.arange(len(model.centroids_)))


@pytest.mark.parametrize("estimator", [*VOTERS, nnclust.Butina(4), nnclust.DBSCAN(3)], ids=repr)
def test_an_update_that_fails_or_is_empty_changes_nothing(estimator):
    model = clone(estimator).fit(X, sample_weight=np.arange(len(X)) % 3)
    before = model.labels_
    for rows in (X[:9, :5], X[:9] * np.nan):
        with pytest.raises(ValueError, match=r"features|NaN"):
            model.update(rows)
    np.testing.assert_array_equal(model.update(X[:0]).labels_, before)
    assert len(model.update(X[:1]).labels_) == len(X) + 1
    with pytest.raises(ValueError, match="fitted on distances or lists"):
        nnclust.Leiden().fit(nnclust.knn(X)).update(X)


@pytest.mark.parametrize("estimator", [nnclust.AutoCluster(), nnclust.Leiden()], ids=repr)
def test_scores_equal_the_reference(simd, rng, estimator):
    rows, _ = gaussian_classes(4, 45, 12, 2)
    queries = rows[::2] + rng.normal(0, 0.6, rows[::2].shape)
    model = clone(estimator).fit(rows)
    rows, labels = rows.tolist(), model.labels_.tolist()
    new = [(nearest(rows, q, 17), assign(rows, labels, q)) for q in queries.tolist()]
    np.testing.assert_allclose(
        model.score_samples(queries), reference.membership(reference_knn(rows, 17), labels, new)
    )
    assert model.score_samples(queries + 50).max() < 0.01


def test_confidence_is_the_winners_share():
    labels, confidence = nnclust.assign(
        [[0], [3], [4]], ["a", "b", "b"], [[1], [4], [99]], max_distance=9, return_confidence=True
    )
    assert labels.tolist() == ["a", "b", None]
    np.testing.assert_allclose(confidence, [1 / (1 + 1 / 2 + 1 / 3), 1, 0])
