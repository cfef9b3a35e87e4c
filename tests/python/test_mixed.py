"""Tables with numbers in different units, categories, dates and gaps."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import nnclust
from reference import mixed as reference
from support import customers, same_partition

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
FEATURES = ["age", "income", "plan", "member", "joined"]


def uses(table, **options):
    return nnclust.AutoCluster(**options).fit(table).columns_


def encoded(columns):
    days = [day and day.toordinal() for day in columns["joined"]]
    rows = reference.encode([*(columns[name] for name in FEATURES[:-1]), days])
    return np.array(rows, np.float32)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("seed", range(2))
def test_distances_equal_the_reference(simd, frame, seed):
    columns, _ = customers(150, seed)
    expected = np.sort(cdist(*[encoded(columns)] * 2), axis=1)[:, 1:9]
    for method in ("auto", "tree", "tiles", "scan"):
        found = nnclust.knn(frame(columns), 8, method=method)
        np.testing.assert_allclose(found.distances, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_clusters", [None, 5])
def test_segments_equal_the_reference(simd, seed, n_clusters):
    columns, _ = customers(120, seed)
    grid = reference.on_grid(encoded(columns).tolist())
    expected = reference.segments(grid, nnclust.auto_cluster(grid, 32).tolist(), n_clusters)
    assert same_partition(
        nnclust.auto_cluster(pd.DataFrame(columns), n_clusters), np.array(expected)
    )


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("rows", [300, 9000])
def test_customers_fall_into_their_segments_in_any_order(rng, frame, rows):
    columns, truth = customers(rows)
    model = nnclust.AutoCluster().fit(frame(columns))
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    assert model.metric_ == "mixed"
    assert model.columns_["Customer No"] == "left out: identifier"
    assert model.columns_["note"] == "left out: names or free text"
    assert model.columns_["income"] == f"scaled number, {columns['income'].count(None)} missing"
    assert (model.columns_["plan"][:8], model.columns_["joined"]) == ("category", "scaled date")
    assert model.labels_.tolist() in nnclust.auto_levels(frame(columns)).tolist()
    order = rng.permutation(rows)
    shuffled = frame({name: [cells[i] for i in order] for name, cells in columns.items()})
    assert same_partition(nnclust.auto_cluster(shuffled, n_jobs=1), model.labels_[order])


def test_no_unit_outlier_or_rare_flag_swamps_the_rest():
    columns, truth = customers(600)
    frame = pd.DataFrame(columns)
    labels = nnclust.auto_cluster(frame)
    assert same_partition(nnclust.auto_cluster(frame.assign(age=frame["age"] * 1024)), labels)
    frame.loc[5, "income"] = 1e12
    frame["complained"] = np.arange(600) % 100 == 0
    frame["refund"] = (np.arange(600) % 97 == 0) * np.arange(600.0)
    assert adjusted_rand_score(truth, nnclust.auto_cluster(frame, 4)) > 0.9


@pytest.mark.parametrize("noise", [False, True])
def test_segments_have_levels_and_memberships(noise):
    columns, _ = customers(5000)
    model = nnclust.AutoCluster(noise=noise).fit(pd.DataFrame(columns))
    counts = model.levels_.max(axis=1) + 1
    assert counts[:2].tolist() == [2, 4]
    assert (np.diff(counts) > 0).all()
    is_kept = model.labels_ >= 0
    assert (is_kept.all(), (model.levels_[1] == model.labels_)[is_kept].all()) == (not noise, True)
    for level in range(1, len(counts)):
        nodes = model.tree_[model.tree_["level"] == level]
        np.testing.assert_array_equal(
            nodes["parent"][model.levels_[level]], model.levels_[level - 1]
        )
        np.testing.assert_array_equal(nodes["size"], np.bincount(model.levels_[level]))
    np.testing.assert_array_equal(model.tree_["support"][2:6], model.support_)
    np.testing.assert_allclose(
        model.probabilities_, nnclust.membership(pd.DataFrame(columns), model.labels_)
    )


def test_weights_and_sizes_hold_for_segments(rng):
    frame = pd.DataFrame(customers(300)[0])
    assert np.bincount(nnclust.auto_cluster(frame, min_cluster_size=100)).min() >= 100
    assert nnclust.auto_cluster(frame, 40).max() == 39
    weights = rng.integers(0, 3, 300)
    assert ((nnclust.auto_cluster(frame, sample_weight=weights) < 0) == (weights == 0)).all()


@pytest.mark.parametrize(
    "estimator",
    [
        nnclust.AutoCluster(),
        nnclust.Leiden(),
        nnclust.JarvisPatrick(),
        nnclust.SNNDensity(),
        nnclust.Chameleon(4),
        nnclust.DBSCAN(1.5, metric="mixed"),
        nnclust.Butina(2, metric="mixed"),
        nnclust.FixedDiameter(4, metric="mixed"),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_new_rows_get_the_fitted_encoding(estimator):
    columns, _ = customers(300)
    model = pickle.loads(pickle.dumps(estimator.fit(pd.DataFrame(columns))))
    few = pl.DataFrame(columns)[10:13].select(FEATURES[::-1])
    assert model.predict(few).tolist() == model.labels_[10:13].tolist()
    assert len(model.predict(few.with_columns(plan=pl.lit("unheard of")))) == 3
    assert len(model.predict(few[:0])) == 0
    with pytest.raises(ValueError, match="no column 'age'"):
        model.predict(few.drop("age"))


def test_numbered_columns_are_found_by_number():
    frame = pd.DataFrame(customers(200)[0])[FEATURES].set_axis(range(5), axis=1)
    model = nnclust.AutoCluster().fit(frame)
    np.testing.assert_array_equal(model.predict(frame[[1, 0, 2, 3, 4]]), model.labels_)


def test_the_other_functions_take_tables():
    columns, truth = customers(200)
    frame, rows = pd.DataFrame(columns), encoded(columns)
    assert (nnclust.assign(frame, truth, frame[:9]) == truth[:9]).all()
    assert (
        nnclust.summarize(frame, truth)["medoid"] == nnclust.summarize(rows, truth)["medoid"]
    ).all()
    assert nnclust.Index(frame, "mixed").knn(frame[3:4], 1).indices.tolist() == [[3]]
    assert (nnclust.folds(frame, 0.4, metric="mixed") == nnclust.folds(rows, 0.4)).all()
    assert nnclust.KNeighborsTransformer(metric="mixed").fit(frame).transform(frame[:2]).shape == (
        2,
        200,
    )
    assert nnclust.plot.clusters(frame, truth).get_title().startswith("4 clusters")
    with pytest.raises(TypeError, match="metric='mixed'"):
        nnclust.dbscan(frame, 0.5)


def test_numbers_are_rescaled_only_if_their_units_plainly_differ(spirals):
    wine, digits = load_wine(as_frame=True), load_digits(as_frame=True).data
    assert adjusted_rand_score(wine.target, nnclust.auto_cluster(wine.data)) > 0.85
    assert uses(wine.frame)["target"] == "left out: label"
    components = PCA(40).fit_transform(digits * np.arange(64) ** 3)
    for array, names in [
        (digits.to_numpy(), digits.columns),
        (components, None),
        (spirals * [100, 1], ["x", "y"]),
        (spirals * [3, 1], ["height", "width"]),
    ]:
        model = nnclust.AutoCluster().fit(pd.DataFrame(array, columns=names))
        assert model.metric_ == "euclidean"
        np.testing.assert_array_equal(model.labels_, nnclust.auto_cluster(array))
    assert nnclust.AutoCluster().fit(wine.data.to_numpy()).metric_ == "euclidean"
    assert nnclust.DBSCAN(30).fit(wine.data).metric_ == "euclidean"


def test_shapes_survive_other_units_and_gaps(spirals):
    labels = nnclust.auto_cluster(spirals)
    units = pd.DataFrame(spirals * [1e4, 1], columns=["price", "weight"])
    assert adjusted_rand_score(nnclust.auto_cluster(units), labels) > 0.99
    gaps = pd.DataFrame([*spirals, [np.nan, 0]], columns=["x", "y"])
    assert adjusted_rand_score(nnclust.auto_cluster(gaps)[:-1], labels) > 0.99
    assert (
        adjusted_rand_score(nnclust.auto_cluster(gaps.to_numpy(), metric="mixed")[:-1], labels)
        > 0.98
    )


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$58,138", "$7", "n/a", "($1,200.50)"], [58138, 7, None, -1200.5]),
        (["\u22121.27", " 3 ", "None", "1e2"], [-1.27, 3, None, 100]),
        (["1.234,5 €", "7,25 €", "", "1 000 €"], [1234.5, 7.25, None, 1000]),
        (["USD 5.5", "USD 1,200", "", "USD 7"], [5.5, 1200, None, 7]),
        (["45%", "0.5", "?", "120%"], [0.45, 0.5, None, 1.2]),
        (["True", "FALSE", None, "true"], [1, 0, None, 1]),
        (["2024-02-28", "2024-03-01 12:00", None, "2024-02-27"], [1, 3.5, None, 0]),
        (["28.02.2024", "01.03.2024", "", "27.02.2024"], [1, 3, None, 0]),
        (["2/28/24", "3/1/24", "NA", "2/27/24"], [1, 3, None, 0]),
        (["28 Feb 2024", "1 Mar 2024", "-", "27 Feb 2024"], [1, 3, None, 0]),
        (
            pd.PeriodIndex(["2024-02-28", "2024-03-01", None, "2024-02-27"], freq="D"),
            [1, 3, None, 0],
        ),
        (pd.to_timedelta([1, 3, None, 0], "h"), [1, 3, None, 0]),
        ([datetime.time(1), datetime.time(3), None, datetime.time(0)], [1, 3, None, 0]),
    ],
)
def test_cells_as_people_write_them(cells, values):
    found, expected = (nnclust.knn(pd.DataFrame({"a": one}), 3, "mixed") for one in (cells, values))
    np.testing.assert_allclose(found.distances, expected.distances, atol=1e-6)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "5,678"], "row 0, column 0 is '1,234', whose mark may be decimal"),
        ([*map(str, range(30)), "oops"], "row 30, column 0 is 'oops'"),
        (["$5", "€7"], r"mixes \$ and €"),
        ([1.5, np.inf], "row 1, column 0 is 'inf'"),
        (["01/02/2024", "03/04/2024"], "day and month cannot be told apart"),
        (list("abcdefgh"), "names or free text"),
    ],
)
def test_doubtful_cells_are_named(cells, message):
    with pytest.raises(ValueError, match=message):
        nnclust.auto_cluster(pd.DataFrame({"a": cells}))


def test_what_columns_are_for(rng):
    whole, few = rng.permutation(9000)[:60], rng.integers(0, 3, 60)
    frame = pd.DataFrame(
        {
            "Sales Target": whole,
            "doors": np.array(["2", "4", "5+"])[few],
            "sex": np.array(["Male", " male", "FEMALE"])[few],
            "size": pd.Categorical(np.array([10, 200, 3000])[few]),
            "band": pd.cut(whole, 3),
            "Customer No": whole,
            "zip_code": few,
            "n": rng.permutation(60),
            "class": np.array(list("abc"))[few],
            "country": "FR",
            "unused": np.nan,
            "tags": [["a"] * n for n in few],
        }
    )
    assert [use.removeprefix("left out: ") for use in uses(frame).values()] == [
        "scaled number",
        *["category"] * 4,
        *("identifier", "identifier", "row counter", "label", "one value", "empty"),
        "not numbers, dates or categories",
    ]
    assert len(np.unique(nnclust.auto_cluster(frame[["sex"]]))) == 2


@pytest.mark.parametrize("frame", FRAMES)
def test_a_list_column_is_the_data(rng, frame):
    vectors = load_digits().data[:300]
    table = frame({"n_chars": rng.integers(0, 999, 300), "embedding": vectors.tolist()})
    for metric in (None, "cosine"):
        expected = nnclust.auto_cluster(vectors, metric=metric)
        for source in (table, table["embedding"]):
            np.testing.assert_array_equal(nnclust.auto_cluster(source, metric=metric), expected)
    model = nnclust.AutoCluster().fit(table)
    assert model.columns_ == {"n_chars": "left out: beside the vectors", "embedding": "vectors"}
    for queries in (table, table["embedding"], vectors):
        np.testing.assert_array_equal(model.predict(queries), model.labels_)
    with pytest.raises(ValueError, match="row 1, column 0 has 0 values, where most have 2"):
        nnclust.knn(frame({"v": [[1.0, 2], None, [3.0, 4]]}), 1)
    with pytest.raises(ValueError, match=r"several columns hold vectors \(a, b\)"):
        nnclust.knn(frame({"a": vectors.tolist(), "b": vectors.tolist()}))
