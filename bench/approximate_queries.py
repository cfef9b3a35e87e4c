"""Approximate queries at recall 0.95: 10,000 rows of a workload, drawn at random, in the rest.

Each peer is given the fewest probes that reach the recall, which takes the true lists to find.
`timed` is "queries", "whole" for the build and the queries, or "one" for one query a call.
"""

import functools

import numpy as np

from contenders import THREADS, contender
from query_contenders import K, one_at_a_time

RECALL, QUERIES, CELLS = 0.95, 10_000, 1024


def split(X):
    Q, X = np.split(np.random.default_rng(0).permutation(X).astype(np.float32), [QUERIES])
    return X, Q


def timing(timed, build, search, Q, index):
    if timed == "one":
        return one_at_a_time(lambda query: search(index, query), Q, 2000)
    return lambda: search(build() if timed == "whole" else index, Q)


def at_its_best(timed, build, search, X, Q):
    """`search(index, Q, probes)` gives the indices."""
    import nnclust

    index, true = build(), nnclust.knn(X, K, queries=Q[:2000]).indices

    def recall(probes):
        return (search(index, Q[:2000], probes)[:, :, None] == true[:, None]).sum() / true.size

    probes = next(probes for probes in range(2, CELLS + 1, 2) if recall(probes) >= RECALL)
    return timing(timed, build, functools.partial(search, probes=probes), Q, index)


@contender("our approximate Index")
def our_index(X, timed):
    import nnclust

    X, Q = split(X)
    build = functools.partial(nnclust.Index, X, recall=RECALL, n_jobs=THREADS)
    return timing(timed, build, lambda index, Q: index.knn(Q, K), Q, build())


@contender("rabitqlib IvfIndex")
def rabitq_index(X, timed):
    from rabitqlib import IvfIndex

    X, Q = split(X)

    def build():
        index = IvfIndex(X.shape[1], CELLS, nbits=32, seed=0)
        if timed == "whole":  # rougher cells cost the queries less than they save the build
            index.cp.niter, index.cp.max_points_per_centroid = 3, 16
        index.add(X, num_threads=THREADS, fast_quantization=timed == "whole")
        return index

    def search(index, Q, probes):
        return index.search(Q, K, probes, num_threads=min(THREADS, len(Q)))[0]

    return at_its_best(timed, build, search, X, Q)


@contender("faiss IVF fast scan")
def faiss_index(X, timed):
    import faiss

    X, Q = split(X)

    def build():
        index = faiss.index_factory(X.shape[1], f"IVF{CELLS},PQ{X.shape[1] // 2}x4fs,RFlat")
        index.k_factor = 3
        index.train(X[: 16 * CELLS] if timed == "whole" else X)
        index.add(X)
        return index

    def search(index, Q, probes):
        faiss.extract_index_ivf(index).nprobe = probes
        return index.search(Q, K)[1]

    return at_its_best(timed, build, search, X, Q)
