"""Leiden at several resolutions, on our graph and on Seurat's. Digits stand in for cells."""

from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import nnclust

X, truth = load_digits(return_X_y=True)
neighbors = nnclust.knn(X, 20)
# Seurat's k.param=20 counts the cell itself.
seurat = nnclust.snn_graph(neighbors, k=19, weight="jaccard", pairs="overlap", min_weight=1 / 15)

for resolution in (0.2, 0.5, 1):
    for name, labels in [
        ("our graph", nnclust.leiden(neighbors, resolution=resolution)),
        ("Seurat's graph", nnclust.leiden_graph(seurat, resolution)),
    ]:
        score = adjusted_rand_score(truth, labels)
        print(f"{name} at {resolution}: {labels.max() + 1} clusters, Rand index {score:.2f}")
