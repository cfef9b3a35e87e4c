"""One search, then a sweep, a clustering and a hierarchy of two interleaved spirals."""

import numpy as np
from matplotlib import pyplot

import nnclust

rng = np.random.default_rng(0)
angle = np.linspace(2, 10, 400)
arm = angle[:, None] * np.c_[np.cos(angle), np.sin(angle)]
X = np.vstack([arm, -arm]) + rng.normal(0, 0.15, (800, 2))

neighbors = nnclust.knn(X, 20)
labels = nnclust.jarvis_patrick(neighbors, k=15, kt=7)
graph = nnclust.snn_graph(neighbors, k=15)
print("cluster sizes:", np.bincount(labels))

figure, axes = pyplot.subplots(2, 2, figsize=(11, 9), layout="constrained")
nnclust.plot.graph(X, graph, labels, axes[0, 0])
nnclust.plot.sweep(nnclust.sweep(neighbors, k=[5, 10, 15, 20]), ax=axes[0, 1])
nnclust.plot.similarity(graph, labels, axes[1, 0])
nnclust.plot.dendrogram(nnclust.snn_hierarchy(neighbors, k=15), ax=axes[1, 1])
figure.savefig("spirals.png")
