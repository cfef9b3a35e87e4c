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
def test_the_projection_separates_groups(ax, rng, form):
    side = np.arange(200) % 2
    X = rng.random((200, 64)) < np.where(np.arange(64) % 2 == side[:, None], 0.8, 0.1)
    first = plot.clusters(form(X), side, ax).collections[0].get_offsets()[:, 0]
    assert abs(np.corrcoef(first, side)[0, 1]) > 0.95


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
