"""A microbenchmark on the 500 spiral points: the compiled code, its reference, and two classics."""

import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans

import nnclust
import workloads
from reference.jarvis_patrick import jarvis_patrick as reference_labels
from reference.neighbors import knn as reference_knn

METHODS = {
    "nnclust": (lambda X: nnclust.jarvis_patrick(X, 10, 6), 4),
    "pure Python": (lambda X: reference_labels(reference_knn(X.tolist(), 10), 10, 6), 4),
    "k-means": (lambda X: KMeans(2, n_init=1, random_state=0).fit_predict(X), 2),
    "single linkage": (lambda X: fcluster(linkage(X), 2, "maxclust"), 2),
}


@pytest.mark.parametrize("name", METHODS)
def test_spirals(benchmark, name):
    cluster, n_clusters = METHODS[name]
    assert len(set(benchmark(cluster, workloads.spirals()))) == n_clusters
