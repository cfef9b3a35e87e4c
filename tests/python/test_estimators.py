import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import nnclust
from support import run_python

CASES = [
    (nnclust.JarvisPatrick, nnclust.jarvis_patrick, {"k": 10, "kt": 6}),
    (nnclust.SNNDensity, nnclust.snn_density, {"k": 10, "min_pts": 8}),
    (nnclust.Chameleon, nnclust.chameleon, {"n_clusters": 3}),
    (nnclust.AutoCluster, nnclust.auto_cluster, {}),
    (nnclust.Leiden, nnclust.leiden, {"resolution": 0.2}),
    (nnclust.FixedDiameter, nnclust.fixed_diameter, {"diameter": 0.5}),
    (nnclust.DBSCAN, nnclust.dbscan, {"eps": 0.1}),
    (nnclust.Butina, nnclust.butina, {"max_distance": 0.5}),
]


def test_every_estimator_is_listed():
    assert {estimator.__name__ for estimator, *_ in CASES} == {*nnclust._MODELS}


def expected_failures(estimator):
    """Those checks shuffle the rows and then compare labels, which go by first appearance."""
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    renumbers = isinstance(estimator, nnclust.Butina | nnclust.Leiden)
    return dict.fromkeys(checks, "the same clusters get other numbers") if renumbers else {}


@parametrize_with_checks(
    [estimator() for estimator, _, _ in CASES], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("estimator", "function", "parameters"), CASES)
def test_equals_the_function(spirals, estimator, function, parameters):
    expected = function(spirals, **parameters)
    assert set(estimator().get_params()) == set(inspect.signature(function).parameters) - {
        "X",
        "return_centroids",
        "sample_weight",
    }
    for frame in (pd.DataFrame(spirals, columns=["x", "y"]), pl.DataFrame(spirals, ["x", "y"])):
        np.testing.assert_array_equal(function(frame, **parameters), expected)
        fitted = pickle.loads(pickle.dumps(clone(estimator(**parameters)).fit(frame)))
        np.testing.assert_array_equal(fitted.labels_, expected)
        assert fitted.n_features_in_ == 2
        assert fitted.feature_names_in_.tolist() == ["x", "y"]
    pipeline = make_pipeline(FunctionTransformer(), estimator(**parameters))
    np.testing.assert_array_equal(pipeline.fit_predict(spirals), expected)


@pytest.mark.parametrize(("estimator", "function", "parameters"), CASES[:5])
def test_after_a_neighbour_search(spirals, estimator, function, parameters):
    expected = function(spirals, **parameters)
    pipeline = make_pipeline(
        KNeighborsTransformer(n_neighbors=30), estimator(metric="precomputed", **parameters)
    )
    np.testing.assert_array_equal(pipeline.fit_predict(spirals), expected)
    np.testing.assert_array_equal(
        estimator(**parameters).fit_predict(nnclust.knn(spirals, 30)), expected
    )


def test_bad_cells_are_named(spirals):
    frame = pd.DataFrame(spirals).astype("Float64")
    frame.iloc[7, 1] = pd.NA
    with pytest.raises(ValueError, match="row 7, column 1"):
        nnclust.JarvisPatrick(metric="euclidean").fit(frame)
    with pytest.raises(TypeError, match="real numbers"):
        nnclust.JarvisPatrick().fit(spirals.astype(str))


@pytest.mark.parametrize(
    ("missing", "use", "extra"),
    [
        ("sklearn", "nnclust.JarvisPatrick", "sklearn"),
        ("matplotlib", "nnclust.plot", "plot"),
        ("dask", "nnclust.dask", "dask"),
        ("tqdm", "nnclust.knn([[0], [1]], progress=True)", "progress"),
    ],
)
def test_a_missing_extra_names_its_install_command(missing, use, extra):
    message = run_python(f"""
        import sys
        sys.modules["{missing}"] = None
        import nnclust
        try:
            {use}
        except ImportError as error:
            print(error)
    """)
    assert f"nnclust[{extra}]" in message


@pytest.mark.parametrize("estimator", [case[0] for case in CASES])
@pytest.mark.parametrize(
    "metric", ["l2", "cosine", "minkowski", "manhattan", "correlation", "hamming"]
)
def test_the_tags_say_whether_the_metric_takes_sparse_rows(spirals, estimator, metric):
    model, X = estimator(metric=metric), sparse.csr_array(spirals)
    if get_tags(model).input_tags.sparse:
        assert len(model.fit_predict(X)) == 500
    else:
        with pytest.raises(ValueError, match="sparse"):
            model.fit(X)


def test_chameleons_default_k_fits_few_distances():
    X = np.array([0, 1, 2, 4, 50, 51, 53, 56.0])[:, None]
    for distances in (pdist(X), KNeighborsTransformer(n_neighbors=3).fit_transform(X)):
        labels = nnclust.Chameleon(metric="precomputed").fit_predict(distances)
        assert labels.tolist() == [0] * 4 + [1] * 4


@pytest.mark.parametrize("name", ["JarvisPatrick", "Chameleon", "KNeighborsTransformer"])
def test_items_from_an_iterator(name):
    estimator = getattr(nnclust, name)(metric=lambda a, b: abs(a - b))
    fit = getattr(estimator, "fit_predict", None) or (lambda X: estimator.fit_transform(X).data)
    assert np.array_equal(fit(iter(range(30))), fit(list(range(30))))
