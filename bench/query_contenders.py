"""Searches for new rows. The last fifth of a workload are the queries, and the rest the data."""

from timeit import timeit

import numpy as np

from contenders import THREADS, Measured, contender

K = 20


def split(X):
    size = X.shape[0] * 4 // 5
    return X[:size], X[size:]


def one_at_a_time(search, Q, count=300):
    queries = [Q[i : i + 1] for i in range(count)]
    return lambda: Measured(timeit(lambda: [search(query) for query in queries], number=1) / count)


@contender("our knn of queries")
def our_queries(X, metric="euclidean"):
    import nnclust

    X, Q = (nnclust.PackedBits(part) if metric == "tanimoto" else part for part in split(X))
    return lambda: nnclust.knn(X, K, metric, queries=Q, n_jobs=THREADS)


@contender("our knn of scaled queries")
def our_scaled_queries(X, scale=1):
    import nnclust

    X, Q = split(X)
    return lambda: nnclust.knn(X, K, queries=scale * Q, n_jobs=THREADS)


@contender("our Index, one query")
def our_single_query(X):
    import nnclust

    X, Q = split(X)
    index = nnclust.Index(X, n_jobs=THREADS)
    return one_at_a_time(lambda query: index.knn(query, K), Q)


@contender("quitefastmst, queries")
def quitefastmst_queries(X):
    import quitefastmst

    X, Q = split(X)
    return lambda: quitefastmst.knn_euclid(X, K, Q)


@contender("ann-search Kmknn, queries")
def kmknn_queries(X):
    from ann_search import KmknnIndex

    X, Q = split(X)
    return lambda: KmknnIndex(K).fit(X).kneighbors(Q)


@contender("ann-search Exhaustive, queries")
def exhaustive_queries(X):
    from ann_search import ExhaustiveIndex

    X, Q = split(X)
    return lambda: ExhaustiveIndex(K).fit(X).kneighbors(Q)


@contender("faiss, queries")
def faiss_queries(X, metric="euclidean"):
    import faiss

    is_binary = metric == "tanimoto"  # it has only Hamming
    X, Q = split(X if is_binary else X.astype(np.float32))

    def search():
        index = (
            faiss.IndexBinaryFlat(8 * X.shape[1]) if is_binary else faiss.IndexFlatL2(X.shape[1])
        )
        index.add(X)
        return index.search(Q, K)

    return search


@contender("sparse_dot_topn, queries")
def sparse_dot_queries(X, metric):
    from sparse_dot_topn import sp_matmul_topn

    X, Q = split(X)
    return lambda: sp_matmul_topn(Q, X.T.tocsr(), K, n_threads=THREADS)


@contender("SciPy, one query")
def scipy_single_query(X):
    from scipy.spatial import cKDTree

    X, Q = split(X)
    tree = cKDTree(X)
    return one_at_a_time(lambda query: tree.query(query, K), Q)


@contender("faiss, one query")
def faiss_single_query(X):
    import faiss

    X, Q = split(X.astype(np.float32))
    index = faiss.IndexFlatL2(X.shape[1])
    index.add(X)
    return one_at_a_time(lambda query: index.search(query, K), Q)
