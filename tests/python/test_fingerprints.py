import numpy as np
import pytest
from scipy import sparse

import nnclust
from nnclust import PackedBits
from reference.metrics import tanimoto
from reference.neighbors import knn as reference_knn
from support import assert_matches_reference, assert_same_lists


def packed(bits):
    return PackedBits(np.packbits(bits, axis=1))


@pytest.mark.parametrize(("length", "density"), [(5, 0.4), (70, 0.03), (166, 0.3), (900, 0.002)])
def test_every_form_equals_the_reference(simd, rng, length, density):
    bits = rng.random((80, length)) < density
    expected = reference_knn(bits.tolist(), 6, tanimoto)
    for X in (packed(bits), bits, bits.astype(float), sparse.csr_array(bits)):
        assert_matches_reference(nnclust.knn(X, 6, "tanimoto"), expected)


@pytest.mark.parametrize("length", [24, 128, 520, 2048, 5000])
@pytest.mark.parametrize("k", [5, 150])
def test_the_search_equals_a_scan_at_every_density(simd, rng, length, k):
    X = packed(rng.random((1300, length)) < rng.random((1300, 1)) ** 3)
    for limit in (None, 0.6):
        expected = nnclust.knn(X, k, "tanimoto", limit, method="scan")
        assert_same_lists(nnclust.knn(X, k, "tanimoto", limit), expected)


def test_agrees_with_rdkit(rng):
    from rdkit import DataStructs

    bits = rng.random((60, 256)) < 0.2
    vectors = [DataStructs.CreateFromBitString("".join(map(str, row * 1))) for row in bits]
    table = 1 - np.array([DataStructs.BulkTanimotoSimilarity(v, vectors) for v in vectors])
    nn = nnclust.knn(packed(bits), 5, "tanimoto")
    np.testing.assert_allclose(nn.distances, np.sort(table)[:, 1:6])


def test_seven_of_ten_is_within_three_tenths():
    bits = np.array([[1] * 10, [1] * 7 + [0] * 3])
    assert nnclust.knn(bits, 1, "tanimoto", max_distance=0.3).indices.tolist() == [[1], [0]]


def test_empty_fingerprints_have_no_neighbours():
    bits = np.array([[0, 0], [1, 1], [0, 0], [1, 1], [0, 0]])
    assert (nnclust.knn(packed(bits), 2, "tanimoto").indices[::2] == -1).all()
    assert nnclust.jarvis_patrick(bits, 2, 1, metric="tanimoto").tolist() == [0, 1, 0, 1, 0]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_other_values_are_refused(form):
    with pytest.raises(ValueError, match=r"row 1, column 0 is 37.*PackedBits"):
        nnclust.knn(form(np.uint8([[0, 1], [37, 0], [1, 1]])), 1, "tanimoto")


def test_packed_bits_take_only_bytes_and_tanimoto():
    with pytest.raises(TypeError, match="uint8"):
        PackedBits(np.ones((3, 2)))
    with pytest.raises(ValueError, match=r"does not fit PackedBits.*tanimoto"):
        nnclust.knn(packed(np.eye(3, dtype=bool)), 1, "euclidean")


@pytest.mark.parametrize("total", [6, 7, 10, 100, 1000])
def test_one_minus_a_similarity_is_as_good_as_the_distance(total):
    for common in range(1, total):
        bits = np.arange(total) < np.array([[total], [common]])
        limit = 1 - common / total
        for source in (bits, nnclust.knn(bits, 1, "tanimoto")):
            assert nnclust.knn(source, 1, "tanimoto", limit).indices.tolist() == [[1], [0]]
            assert nnclust.knn(source, 1, "tanimoto", limit - 1e-15).indices.max() == -1
        assert nnclust.fixed_diameter(bits, limit, metric="tanimoto").tolist() == [0, 0]
