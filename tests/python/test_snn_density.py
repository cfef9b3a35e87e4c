import numpy as np
import pytest

import nnclust
from nnclust import snn_density
from reference.neighbors import knn as reference_knn
from reference.snn_density import snn_density as reference
from support import SMALL_KINDS, ignores_row_order, make, same_partition


@pytest.mark.parametrize("kind", SMALL_KINDS)
@pytest.mark.parametrize(("eps", "min_pts"), [(1, 1), (4, 5), (5, 7), (7, 3), (3, 12)])
@pytest.mark.parametrize("border", [True, False])
def test_equals_the_reference(kind, eps, min_pts, border):
    X = make(kind, 120, 2)
    expected = reference(X.tolist(), reference_knn(X.tolist(), 8), 8, eps, min_pts, border)
    for source in (X, nnclust.knn(X, 11)):
        assert snn_density(source, 8, eps, min_pts, border).tolist() == expected


@pytest.mark.parametrize("parameters", [(10, 5, 6), (20, 12, 12), (20, 7, 16)])
def test_core_points_and_noise_equal_r(data_folder, parameters):
    X = np.loadtxt(data_folder / "points.csv", delimiter=",", skiprows=1)
    table = np.genfromtxt(data_folder / "r_dbscan.csv", delimiter=",", names=True, dtype=int)
    suffix = "_".join(map(str, parameters))
    assert same_partition(snn_density(X, *parameters, border_points=False), table[f"core_{suffix}"])
    np.testing.assert_array_equal(snn_density(X, *parameters) < 0, table[f"border_{suffix}"] < 0)


@pytest.mark.parametrize("kind", SMALL_KINDS)
def test_row_order_and_threads_do_not_matter(kind):
    X = make(kind, 30_000, 2)
    assert ignores_row_order(lambda rows: snn_density(rows, 10, 6, 8, n_jobs=3), X, shuffles=1)


def test_copies_stay_together():
    X = make("copies", 2000, 2)
    _, first, inverse = np.unique(X, axis=0, return_index=True, return_inverse=True)
    for border in (True, False):
        labels = snn_density(X, 10, 5, 8, border)
        np.testing.assert_array_equal(labels, labels[first][inverse.ravel()])


@pytest.mark.parametrize("options", [{"eps": 11}, {"eps": 0}, {"min_pts": 0}])
def test_bad_parameters(spirals, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        snn_density(spirals, 10, **options)
