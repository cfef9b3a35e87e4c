"""The peers of what works by a distance."""

import numpy as np

from contenders import THREADS, contender


@contender("SciPy, radius")
def scipy_radius(X, max_distance):
    from scipy.spatial import cKDTree

    def search():
        tree = cKDTree(X)
        return tree.sparse_distance_matrix(tree, max_distance, output_type="ndarray")

    return search


@contender("scikit-learn, radius")
def scikit_learn_radius(X, max_distance):
    from sklearn.neighbors import NearestNeighbors

    return lambda: NearestNeighbors(n_jobs=THREADS).fit(X).radius_neighbors(X, max_distance)


@contender("faiss, radius")
def faiss_radius(X, max_distance):
    import faiss

    X = X.astype(np.float32)

    def search():
        index = faiss.IndexFlatL2(X.shape[1])
        index.add(X)
        return index.range_search(X, max_distance**2)

    return search


@contender("dbscan of Wang, Gu and Shun")
def parallel_dbscan(X, eps, min_pts):
    from dbscan import DBSCAN

    return lambda: DBSCAN(X, eps, min_pts)


@contender("scikit-learn DBSCAN")
def scikit_learn_dbscan(X, eps, min_pts):
    from sklearn.cluster import DBSCAN

    return lambda: DBSCAN(eps, min_samples=min_pts, n_jobs=THREADS).fit(X)


@contender("bblean")
def bitbirch(X, metric, max_distance):
    from bblean import BitBirch

    return lambda: BitBirch(threshold=1 - max_distance).fit(X)


@contender("RDKit MaxMinPicker")
def rdkit_maxmin(X, metric, n_picks):
    from rdkit.DataStructs import CreateFromBinaryText
    from rdkit.SimDivFilters import MaxMinPicker

    bits = [CreateFromBinaryText(row.tobytes()) for row in X]
    return lambda: MaxMinPicker().LazyBitVectorPick(bits, len(bits), n_picks, seed=0)
