"""Arrays that were edited, or unpickled, after they were made get an error and never a crash."""

import contextlib
import dataclasses
import pickle

import numpy as np
import pytest
from scipy import sparse

import nnclust
from nnclust import Neighbors, _core
from support import make

USES = [
    nnclust.knn,
    nnclust.snn_density,
    nnclust.auto_cluster,
    nnclust.auto_levels,
    nnclust.leiden,
    nnclust.sweep,
    lambda lists: nnclust.chameleon(lists, 2, 3),
    lambda lists: nnclust.jarvis_patrick(lists, pairs="overlap", rescue=True),
    lambda lists: nnclust.snn_hierarchy(lists, weight="jaccard").cut(n_clusters=1),
]


FIELDS = ["indices", "distances", "vertex_of_row", "weights", "ranks"]


def stored(**options):
    """As a pickle holds the lists of 25 rows that each come twice."""
    X = np.tile(np.random.default_rng(0).random((25, 2)), (2, 1))
    return nnclust.knn(X, 12, **options).__getstate__()


def loaded(state):
    lists = Neighbors.__new__(Neighbors)
    lists.__setstate__(state)
    return lists


@pytest.mark.parametrize(
    ("field", "place", "value", "message"),
    [
        ("indices", (7, 2), 10**6, "row 7 names a row that does not exist"),
        ("indices", (7, 2), -2, "row 7 names a row that does not exist"),
        ("indices", (7, 2), 7, "row 7 names itself"),
        ("indices", (7, 2), -1, "row 7 goes on after the padding"),
        ("indices", (7, slice(2)), 0, "row 7 names a row twice"),
        ("distances", (7, 2), np.nan, "row 7 has distances"),
        ("distances", (7, 0), -1, "row 7 has distances"),
        ("distances", (7, 0), 1e9, "row 7 has distances"),
        ("ranks", 7, -5, "do not fit together"),
        ("vertex_of_row", 7, 25, "do not fit together"),
        ("weights", 7, 3, "do not fit together"),
    ],
)
def test_edited_lists(field, place, value, message):
    edited = stored(duplicates="merge")
    edited[field][place] = value
    for use in USES:
        with pytest.raises(ValueError, match=message):
            use(loaded(edited))


def test_repeats_that_would_wrap_the_overlap_counter():
    lists = nnclust.knn(make("blobs", 601, 2), 600)
    lists.indices[1:21] = 0
    with pytest.raises(ValueError, match="row 1 names a row twice"):
        nnclust.jarvis_patrick(lists, pairs="overlap")


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("change", [lambda a: a[:9], lambda a: a[None], lambda a: a[..., :2]])
def test_arrays_of_the_wrong_shape(field, change):
    edited = stored(duplicates="merge")
    edited[field] = change(edited[field])
    with pytest.raises(ValueError, match=r"must have shape|do not fit together"):
        nnclust.jarvis_patrick(loaded(edited))


@pytest.mark.parametrize("duplicates", ["keep", "merge"])
def test_random_edits_are_refused_or_harmless(rng, duplicates):
    accepted = 0
    for _ in range(150):
        edited = stored(duplicates=duplicates)
        array = edited[rng.choice(FIELDS)]
        array.flat[rng.integers(array.size, size=rng.integers(1, 3))] = rng.integers(-2, 27)
        with contextlib.suppress(ValueError):
            assert all(use(loaded(edited)) is not None for use in USES)
            accepted += 1
    assert 20 < accepted < 130


def with_cell(linkage, place, value):
    edited = linkage.copy()
    edited[place] = value
    return edited


@pytest.mark.parametrize(
    ("field", "change", "message"),
    [
        ("linkage", lambda z: z[:, :2], "4 columns"),
        ("linkage", np.ravel, "must have shape"),
        ("linkage", lambda z: z[:9], "do not fit"),
        ("linkage", lambda z: with_cell(z, (3, 0), 900), "row 3.*does not exist"),
        ("linkage", lambda z: with_cell(z, (3, 0), np.nan), "row 3.*does not exist"),
        ("linkage", lambda z: with_cell(z, (3, 0), z[2, 0]), "row 3.*merged already"),
        ("linkage", lambda z: with_cell(z, (3, 2), np.nan), "row 3.*lower"),
        ("linkage", lambda z: with_cell(z, (3, 3), 1e9), "row 3.*size"),
        ("n_copies", lambda _: 10**6, "do not fit"),
        ("n_links", lambda _: -1, "do not fit"),
    ],
)
def test_edited_hierarchies(spirals, field, change, message):
    tree = nnclust.snn_hierarchy(spirals, 10)
    edited = dataclasses.replace(tree, **{field: change(getattr(tree, field))})
    for cut in ({"n_clusters": 2}, {"min_weight": 5}):
        with pytest.raises(ValueError, match=message):
            edited.cut(**cut)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize(
    ("field", "place", "value"),
    [("indices", 3, 10**6), ("indices", 3, -1), ("indptr", 0, 2), ("indptr", 2, 10**6)],
)
def test_edited_sparse_matrices(form, field, place, value):
    X = form(make("blobs", 20, 5))
    assert X.has_canonical_format
    getattr(X, field)[place] = value
    with pytest.raises(ValueError, match="damaged"):
        nnclust.knn(X, 3)


def test_edited_packed_bits():
    X = nnclust.PackedBits(np.ones((9, 4), np.uint8))
    X.rows = X.rows.ravel()
    with pytest.raises(ValueError, match="must have shape"):
        nnclust.knn(X, 3, "tanimoto")


def test_the_steps_of_dask_check_what_they_index():
    lists, far = np.zeros((2, 1), np.int32), np.int32([0, 5])
    options = _core.Options("euclidean")
    for step in (
        lambda: _core.unite(3, [far]),
        lambda: _core.merge_lists(lists, lists * 1.0, far, lists, lists * 1.0),
        lambda: _core.link_part(far, lists, far, 3, 1, "mutual", options),
        lambda: _core.rescue(lists, 0, far, far, 1),
        lambda: _core.search_block(_core.Source.dense(np.eye(3)), far, 1, 0, None, options),
    ):
        with pytest.raises(ValueError, match="must"):
            step()


def test_lists_that_were_unpickled_off_alignment(spirals):
    lists = nnclust.knn(spirals, 8)
    buffers = []
    stream = pickle.dumps(lists, 5, buffer_callback=buffers.append)
    shifted = [memoryview(b"x" + bytes(buffer))[1:] for buffer in buffers]
    back = pickle.loads(stream, buffers=shifted)
    assert not back.distances.flags.aligned
    np.testing.assert_array_equal(nnclust.jarvis_patrick(back), nnclust.jarvis_patrick(lists))
