import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

import nnclust
from nnclust import chameleon
from nnclust._cluster import chameleon as method
from nnclust._cluster import metis
from reference.chameleon import chameleon as reference
from reference.neighbors import knn as reference_knn
from support import make


def lightest_half(table):
    """A stand-in for METIS that the order of the vertices cannot sway."""
    return np.argsort(
        table.sum(axis=1) + 1e-6 * np.sqrt(table).sum(axis=1) + 1e-12 * (table @ table).sum(axis=1)
    )[: len(table) // 2]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("alpha", [0, 2])
def test_equals_the_reference(monkeypatch, seed, alpha):
    def for_the_core(starts, indices, weights, least_share):
        table = sparse.csr_array((weights, indices, starts)).toarray()
        return np.isin(np.arange(len(table)), lightest_half(table)).astype(np.uint8)

    def for_the_reference(part, weights):
        return [
            part[i] for i in lightest_half(np.array([[weights[i, j] for j in part] for i in part]))
        ]

    monkeypatch.setattr(method, "metis_bisector", lambda: nullcontext(for_the_core))
    X = np.random.default_rng(seed).random((100, 4))
    for n_clusters in (2, 6):
        expected = reference(
            reference_knn(X.tolist(), 12), n_clusters, 0.15, alpha, for_the_reference
        )
        assert chameleon(X, n_clusters, 12, 0.15, alpha, absorb=0).tolist() == expected


def test_a_lopsided_bisector_is_evened_out(monkeypatch, spirals):
    lopsided = nullcontext(lambda starts, *_: np.zeros(len(starts) - 1, "B"))
    monkeypatch.setattr(method, "metis_bisector", lambda: lopsided)
    assert chameleon(spirals, 4).max() == 3


def test_finds_moons_through_noise(rng):
    X, truth = make_moons(3000, noise=0.06, random_state=0)
    labels = chameleon(np.vstack([X, rng.uniform(X.min(0), X.max(0), (200, 2))]), 2)
    assert adjusted_rand_score(labels[:3000], truth) > 0.99


def test_calls_from_several_threads_agree():
    X = make("blobs", 5000, 2)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: nnclust.chameleon(X, 6).tolist(), range(6)))
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    "options", [{"min_size": 0}, {"min_size": 30}, {"alpha": np.nan}, {"absorb": 2}, {"k": 500}]
)
def test_bad_parameters(spirals, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        chameleon(spirals, 2, **options)


def test_the_default_k_fits_few_rows():
    assert chameleon([[0], [1], [2], [4], [50], [51], [53], [56]], 2).tolist() == [0] * 4 + [1] * 4


@pytest.mark.parametrize(("frozen", "program"), [(True, "python"), (False, "uwsgi"), (False, "")])
def test_an_application_is_not_started_again(monkeypatch, tmp_path, spirals, frozen, program):
    expected = chameleon(spirals, 4)
    monkeypatch.setattr(metis, "_idle", [])
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    monkeypatch.setattr(sys, "executable", program and str(tmp_path / program))  # there is none
    np.testing.assert_array_equal(chameleon(spirals, 4), expected)
