"""Draws docs/recall.png: time against recall for the 20 nearest of each embedding."""

import time
from functools import partial
from pathlib import Path

import faiss
import matplotlib.pyplot as plt
import numpy as np

import nnclust
import workloads
from contenders import THREADS, nn_descent

K = 20


def ours(X, recall):
    return lambda: nnclust.knn(X, K, recall=recall, n_jobs=THREADS).indices


def pynndescent(X, k):
    search = nn_descent(X, k)
    return lambda: search()[0][:, : K + 1]


def inverted_file(X, probes):
    def search():
        index = faiss.index_factory(X.shape[1], "IVF1024,Flat")
        index.cp.niter = 5
        index.train(X)
        index.add(X)
        index.nprobe = probes
        return index.search(X, K + 1)[1]

    return search


def measure(X, farthest, make_search, setting):
    """The recall on every 20th row, and the seconds."""
    search = make_search(X, setting)
    start = time.perf_counter()
    listed = search()[::20]
    seconds = time.perf_counter() - start
    rows = np.arange(len(X))[::20, None]
    is_near = np.linalg.norm(X[listed] - X[rows], axis=2) <= farthest[rows] * (1 + 1e-6)
    return np.minimum((is_near & (listed != rows)).sum(axis=1), K).mean() / K, seconds


def main():
    X = workloads.load("embeddings")
    point = partial(measure, X, nnclust.knn(X, K).distances[:, -1])
    figure, ax = plt.subplots(figsize=(6, 3.8), dpi=110, layout="constrained")
    for name, make_search, settings in [
        ("nnclust", ours, [0.85, 0.9, 0.95, 0.98, 0.99, None]),
        ("pynndescent", pynndescent, [20, 30, 45]),
        ("faiss IVF1024,Flat", inverted_file, [8, 16, 32]),
    ]:
        points = [point(make_search, setting) for setting in settings]
        print(name, np.round(points, 3).tolist())
        ax.plot(*zip(*points, strict=True), "o-", label=name)
    ax.set(xlabel="recall", ylabel="seconds", ylim=0, title=f"{len(X):,} embeddings, k = {K}")
    ax.legend()
    figure.savefig(Path(__file__).parents[1] / "docs" / "recall.png")


if __name__ == "__main__":
    main()
