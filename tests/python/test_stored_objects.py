"""What earlier releases pickled opens whole."""

import pickle

import numpy as np
import pytest

import nnclust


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
