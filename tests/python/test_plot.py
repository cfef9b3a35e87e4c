import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import nnclust
from nnclust import plot
from support import far_blobs, make


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.add_subplot()
    figure.savefig(io.BytesIO(), format="png")


def test_noise_alone_is_grey(ax, spirals):
    labels = np.arange(500) % 50 - 1
    assert plot.clusters(spirals, labels, ax) is ax
    is_grey = np.ptp(ax.collections[0].get_facecolors()[:, :3], axis=1) == 0
    shown = ax.collections[0].get_offsets()[is_grey]
    np.testing.assert_array_equal(shown, spirals[labels < 0])


@pytest.mark.parametrize(
    "form", [np.array, sparse.csr_array, lambda X: nnclust.PackedBits(np.packbits(X, 1))]
)
def test_wide_rows_are_laid_out(ax, rng, form):
    side = np.arange(200) % 2
    X = rng.random((200, 64)) < np.where(np.arange(64) % 2 == side[:, None], 0.8, 0.1)
    drawn = plot.clusters(form(X), side, ax).collections[0].get_offsets()
    np.testing.assert_array_equal(drawn, nnclust.layout(form(X)))


def test_many_points_become_one_image(ax):
    plot.clusters(make("blobs", 50_000, 1), np.zeros(50_000, int), ax)
    assert (len(ax.images), len(ax.collections)) == (1, 0)


def test_column_names_stay_text(ax, spirals):
    plot.clusters(pd.DataFrame(spirals, columns=[r"$\oops$", "y"]), np.zeros(500, int), ax)
    assert ax.get_xlabel() == r"$\oops$"


def test_graph_draws_each_edge(ax):
    X = np.array([[0.0, 0], [1, 0], [3, 1]])
    segments = plot.graph(X, nnclust.knn(X, 1), ax=ax).lines[0].get_xydata().reshape(3, 3, 2)
    np.testing.assert_array_equal(segments[:, :2], X[[[0, 1], [1, 0], [2, 1]]])


def test_similarity_is_in_blocks(ax, rng):
    X, truth = far_blobs(2, 40)
    order = rng.permutation(80)
    image = plot.similarity(nnclust.snn_graph(X[order], 8), truth[order], ax).images[0].get_array()
    assert image.mask[:40, 40:].all()
    assert image.count() == nnclust.snn_graph(X, 8).nnz


def test_dendrogram_shows_the_main_branches(ax):
    plot.dendrogram(nnclust.snn_hierarchy(far_blobs(3, 40)[0], 39), 3, ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["40"] * 3


def test_dendrogram_of_fewer_rows_than_leaves(ax):
    plot.dendrogram(nnclust.snn_hierarchy(make("blobs", 7, 2), 3), ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1"] * 7


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_sweep_has_a_cell_for_each_setting(ax, spirals, form):
    image = plot.sweep(form(nnclust.sweep(spirals, [5, 10])), ax=ax).images[0].get_array()
    assert image.count() == 15
    assert image[1, 5] == 4


def test_mismatched_labels(ax, spirals):
    with pytest.raises(ValueError, match="2 labels for 500 rows"):
        plot.clusters(spirals, [0, 1], ax)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_labels_of_any_type_are_named_on_an_embedding(ax):
    flat, truth = far_blobs(3, 30)
    labels = pd.Categorical(np.array(["T cell", r"$\oops$", None])[truth])
    plot.clusters(make("blobs", 90, 20), labels, ax, embedding=flat)
    assert sorted(texts(ax)) == [r"$\oops$", "T cell"]
    assert ax.get_title() == "2 clusters, 30 noise"
    assert abs(ax.texts[texts(ax).index("T cell")].get_position()[0]) < 2


@pytest.mark.parametrize(
    ("form", "metric"),
    [
        (np.array, "earth"),
        (np.radians, "haversine"),
        (lambda X: pd.DataFrame(X, columns=["Lat", "Lon"]), None),
        (lambda X: pd.DataFrame(X[:, ::-1], columns=["lng", "lat"]), None),
    ],
)
def test_north_is_up(ax, form, metric):
    plot.clusters(form(np.array([[59.0, 10], [61, 25]])), [0, 1], ax, metric=metric)
    np.testing.assert_allclose(ax.collections[0].get_offsets(), [[10, 59], [25, 61]])
    assert ax.get_aspect() == pytest.approx(2)


def test_discs_have_the_sizes_of_the_clusters(ax, rng):
    labels = np.minimum(rng.geometric(0.02, 4000), 150)
    plot.clusters(
        nnclust.PackedBits(rng.integers(0, 256, (4000, 32), np.uint8)), labels, ax, layout="discs"
    )
    boxes = [path.get_extents() for path in ax.collections[0].get_paths()]
    centres = np.array([box.get_points().mean(axis=0) for box in boxes])
    radii, sizes = (
        np.array([box.width / 2 for box in boxes]),
        np.sort(np.bincount(labels))[:-101:-1],
    )
    np.testing.assert_allclose(radii**2 / radii[0] ** 2, sizes / sizes[0])
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) + np.eye(100)
    assert (gaps > radii[:, None] + radii).all()
    assert texts(ax)[0] == f"{np.bincount(labels).argmax()}\n({sizes[0]})"


@pytest.mark.parametrize("n_leaves", [2, 8, 30])
def test_dendrogram_accounts_for_every_row(ax, spirals, n_leaves):
    plot.dendrogram(nnclust.snn_hierarchy(spirals, 10), n_leaves, ax)
    assert sum(int(label.get_text()) for label in ax.get_xticklabels()) == 500


@pytest.mark.parametrize("count", [1, 3])
def test_dendrogram_is_coloured_by_the_cut(ax, count):
    hierarchy = nnclust.snn_hierarchy(far_blobs(3, 40)[0], 20)
    plot.dendrogram(hierarchy, 9, ax, labels=hierarchy.cut(count))
    shades = ax.collections[0].get_colors()[:, :3]
    assert len(np.unique(shades[np.ptp(shades, axis=1) > 0], axis=0)) == count


def test_a_long_sweep_keeps_its_numbers_and_frames_the_default(ax, spirals):
    plot.sweep(nnclust.sweep(spirals, 50), ax=ax)
    assert len(ax.texts) == len(ax.get_xticks()) >= 25
    framed = ax.get_xticklabels()[round(ax.patches[0].get_x() + 0.5)].get_text()
    assert int(framed) == nnclust.JarvisPatrick(50).fit(spirals).kt_


def test_levels_nest(ax):
    plot.levels([[0, 1, 0, 1, 1], [0, 1, 0, 2, 2]], ax)
    spans = [
        [tuple(path.get_extents().intervalx) for path in bar.get_paths()] for bar in ax.collections
    ]
    assert spans == [[(0, 3), (3, 5)], [(0, 2), (2, 3), (3, 5)]]


def test_names_that_would_collide_go_in_a_legend(ax):
    plot.clusters([[0, 0], [0, 0], [9, 9]], ["_a", r"$\oops$", "c"], ax)
    assert {text.get_text() for text in ax.get_legend().get_texts()} == {"_a", r"$\oops$", "c"}
