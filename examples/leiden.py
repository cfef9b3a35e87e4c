"""Seurat's shared-neighbour graph, clustered by Leiden in scanpy. Digits stand in for cells."""

import scanpy
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import nnclust

digits = load_digits()
cells = scanpy.AnnData(digits.data)

# Seurat's k.param=20 counts the cell itself.
graph = nnclust.snn_graph(cells.X, k=19, weight="jaccard", pairs="overlap", min_weight=1 / 15)
scanpy.tl.leiden(cells, adjacency=graph, flavor="igraph", n_iterations=2, resolution=0.3)

clusters = cells.obs["leiden"]
score = adjusted_rand_score(digits.target, clusters)
print(f"{clusters.nunique()} clusters, adjusted Rand index {score:.2f}")
