"""What earlier releases pickled opens whole."""

import pickle
import warnings

import numpy as np
import pytest

import nnclust
from support import assert_same_lists


@pytest.fixture
def stored(data_folder):
    return pickle.loads((data_folder / "stored-0.1.0.pickle").read_bytes())


def test_neighbors(stored):
    lists = stored["neighbors"]
    assert lists.indices.shape == lists.distances.shape == (500, 10)
    np.testing.assert_array_equal(nnclust.jarvis_patrick(lists, 10, 6), stored["labels"])


def test_hierarchy(stored):
    np.testing.assert_array_equal(stored["hierarchy"].cut(min_weight=6), stored["labels"])


def test_packed_bits(stored):
    bits = stored["bits"]
    assert len(nnclust.knn(bits, 1, "tanimoto")) == len(bits.rows)


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_estimator(stored, spirals):
    estimator = stored["estimator"]
    np.testing.assert_array_equal(estimator.labels_, stored["labels"])
    assert estimator.get_params() == nnclust.JarvisPatrick(10, 6, metric="euclidean").get_params()
    with pytest.raises(ValueError, match="fit it again"):
        estimator.predict(spirals)
    np.testing.assert_array_equal(
        estimator.fit_predict(spirals), nnclust.jarvis_patrick(spirals, 10, 6)
    )


@pytest.fixture
def later(data_folder):
    with warnings.catch_warnings(action="ignore"):
        return pickle.loads((data_folder / "stored-0.1-later.pickle").read_bytes())


def test_estimators_with_their_data(later):
    for name, estimator in later["estimators"].items():
        assert type(estimator) is getattr(nnclust, name)
        for model in (estimator, pickle.loads(pickle.dumps(estimator))):
            np.testing.assert_array_equal(model.labels_, later["labels"][name])
            np.testing.assert_array_equal(model.predict(later["Q"]), later["predicted"][name])
        assert len(estimator.fit_predict(later["X"])) == len(later["X"])


def test_estimators_can_be_saved_and_updated(later, tmp_path):
    for name, estimator in later["estimators"].items():
        nnclust.save(estimator, tmp_path / "model")
        model = nnclust.load(tmp_path / "model")
        np.testing.assert_array_equal(model.predict(later["Q"]), later["predicted"][name])
        assert len(model.update(later["Q"]).labels_) == len(later["X"]) + len(later["Q"])


def test_searches_and_molecules(later):
    X, Q = later["X"], later["Q"]
    np.testing.assert_array_equal(later["index"].knn(Q, 3).indices, later["nearest"])
    assert type(later["neighbors"]) is nnclust.Neighbors
    assert_same_lists(later["neighbors"], nnclust.knn(X, 10))
    np.testing.assert_array_equal(
        nnclust.jarvis_patrick(later["neighbors"], kt=5), later["jarvis_patrick"]
    )
    np.testing.assert_array_equal(later["hierarchy"].linkage, nnclust.snn_hierarchy(X, 10).linkage)
    expected = nnclust.KNeighborsTransformer(5).fit(X).transform(Q)
    assert (later["transformer"].transform(Q) != expected).nnz == 0
    molecules = later["molecules"]
    np.testing.assert_array_equal(nnclust.butina(molecules, 0.35), later["butina"])
    assert len(molecules + nnclust.read_molecules(molecules.names)) == 10


@pytest.mark.parametrize("name", ["crowded", "merged", "queries"])
def test_every_form_of_neighbors(data_folder, name):
    stored = pickle.loads((data_folder / "stored-0.1-lists.pickle").read_bytes())
    X, (lists, options) = stored["X"], stored[name]
    fresh = nnclust.knn(X, 12, "cosine", **options)
    assert_same_lists(lists, fresh)
    if name != "queries":
        np.testing.assert_array_equal(nnclust.auto_levels(lists), nnclust.auto_levels(fresh))
