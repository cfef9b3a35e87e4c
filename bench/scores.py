"""Scores clusterings against known labels, by the mean adjusted Rand index.

Rows whose true label is noise are left out. A row that a peer calls noise takes the cluster of the
nearest row that has one, which gives the peer its best. Every method has one setting for all sets.
"""

import argparse
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import KNeighborsClassifier

import nnclust
from shapes import made_sets


class Labelled(NamedTuple):
    X: Any
    truth: np.ndarray  # -1 is noise
    metric: str = "euclidean"

    @property
    def count(self):
        return len(set(self.truth) - {-1})

    @property
    def floats(self):
        is_packed = self.metric == "tanimoto"
        return np.unpackbits(self.X.rows, axis=1).astype(np.float32) if is_packed else self.X

    def score(self, found):
        """Of one clustering, or of the best of several."""
        known = self.truth >= 0
        return max(
            adjusted_rand_score(self.truth[known], self.filled(labels)[known])
            for labels in np.atleast_2d(found)
        )

    def class_f1(self, labels):
        """The mean F1 of the classes of ten or more, each matched to a cluster of its own."""
        known = self.truth >= 0
        common = contingency_matrix(self.truth[known], self.filled(labels)[known])
        f1 = (2 * common / (common.sum(1, keepdims=True) + common.sum(0)))[common.sum(1) >= 10]
        return f1[linear_sum_assignment(-f1)].sum() / len(f1)

    def filled(self, labels):
        kept = labels >= 0
        if kept.all() or not kept.any():
            return labels
        return KNeighborsClassifier(1).fit(self.floats[kept], labels[kept]).predict(self.floats)


def ours(function, *arguments, **options):
    return lambda data: function(
        data.X, *(getattr(data, a) for a in arguments), metric=data.metric, **options
    )


def seurat(data):
    """Its graph, with Leiden at its default resolution."""
    graph = nnclust.snn_graph(data.X, 19, "jaccard", "overlap", 1 / 15, metric=data.metric).tocoo()
    upper = graph.row < graph.col
    network = import_module("igraph").Graph(graph.shape[0], np.c_[graph.row, graph.col][upper])
    import_module("random").seed(0)
    return np.array(network.community_leiden("modularity", graph.data[upper], 0.8).membership)


def evoc(data):
    return import_module("evoc").EVoC(random_state=0).fit(np.ascontiguousarray(data.floats, "f"))


def hdbscan(rows, size):
    return import_module("fast_hdbscan").HDBSCAN(min_cluster_size=size).fit_predict(rows)


def bertopic(data):
    metric = "jaccard" if data.metric == "tanimoto" else data.metric
    umap = import_module("umap").UMAP(n_components=5, min_dist=0, metric=metric, random_state=0)
    return hdbscan(umap.fit_transform(data.floats), 10)


def given_count(module, name):
    return lambda data: getattr(import_module(module), name)(data.count).fit_predict(data.floats)


def with_singletons(function):
    def cluster(data):
        labels = function(data.X, metric=data.metric)
        return np.where(labels < 0, len(labels) + np.arange(len(labels)), labels)

    return cluster


WIDE, NARROW = {"wide"}, {"suite", "made shapes"}
# The method, the groups of sets that it is meant for, and its targets.
METHODS = {
    "auto_cluster": (
        ours(nnclust.auto_cluster),
        WIDE | NARROW,
        {"wide": 0.58, "class F1": 0.62, "suite": 0.74},
    ),
    "leiden": (ours(nnclust.leiden), WIDE, {}),
    "jarvis_patrick": (ours(nnclust.jarvis_patrick), WIDE | NARROW, {"wide": 0.32, "suite": 0.60}),
    "snn_density, noise as singletons": (
        with_singletons(nnclust.snn_density),
        WIDE | NARROW,
        {"wide": 0.39, "suite": 0.65},
    ),
    "EVoC": (lambda data: evoc(data).labels_, WIDE, {}),
    "UMAP, then HDBSCAN, as in BERTopic": (bertopic, WIDE, {}),
    "Seurat's graph, then Leiden at 0.8": (seurat, WIDE, {}),
    "HDBSCAN, clusters of 15": (lambda data: hdbscan(data.X, 15), NARROW, {}),
    "auto_levels, the best level": (ours(nnclust.auto_levels), WIDE, {"wide": 0.65}),
    "EVoC, the best layer": (lambda data: evoc(data).cluster_layers_, WIDE, {}),
    "auto_cluster, given the count": (
        ours(nnclust.auto_cluster, "count"),
        WIDE | NARROW,
        {"wide": 0.60, "suite": 0.81},
    ),
    "chameleon, given the count": (
        ours(nnclust.chameleon, "count"),
        WIDE | NARROW,
        {"suite": 0.73},
    ),
    "chameleon, absorb=0": (ours(nnclust.chameleon, "count", absorb=0), NARROW, {}),
    "k-means, given the count": (
        lambda data: (
            import_module("sklearn.cluster")
            .KMeans(data.count, random_state=0)
            .fit_predict(data.floats)
        ),
        WIDE | NARROW,
        {},
    ),
    "Lumbermark, given the count": (given_count("lumbermark", "Lumbermark"), NARROW, {}),
    "Genie, given the count": (given_count("genieclust", "Genie"), NARROW, {}),
}


def suite(folder):
    """NAME.data.gz and NAME.labels0.gz, as in Gagolewski's benchmark suite; label 0 is noise."""
    return {
        path.name: Labelled(
            np.loadtxt(path, ndmin=2),
            np.loadtxt(str(path).replace(".data.", ".labels0."), dtype=int) - 1,
        )
        for path in sorted(folder.glob("*.data.gz"))
    }


def wide(folder):
    """NAME.npz, with X, y and metric; under tanimoto, X is packed bits."""
    sets = {}
    for path in sorted(folder.glob("*.npz")):
        stored = np.load(path)
        metric = str(stored["metric"])
        X = nnclust.PackedBits(stored["X"]) if metric == "tanimoto" else stored["X"].astype("f")
        sets[path.stem] = Labelled(X, stored["y"].astype(int), metric)
    return sets


def print_table(header, rows):
    print("\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, help="a folder of labelled shapes")
    parser.add_argument("--wide", type=Path, help="a folder of labelled wide sets")
    parser.add_argument("--only", default="", help="the methods whose names hold this")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    groups = {"wide": wide(options.wide)} if options.wide else {}
    groups |= {"suite": suite(options.suite)} if options.suite else {}
    # Seeds 0 to 4 helped to choose auto_cluster's constants, so they are not scored.
    made = [(seed, *item) for seed in (5, 6, 7) for item in made_sets(seed).items()]
    groups["made shapes"] = {
        (seed, name): Labelled(X, y - 1) for seed, name, (X, y) in made if y.max() > 1
    }
    on_wide = {}
    columns = list(groups)
    if options.wide:
        columns.insert(1, "class F1")

    @cache
    def found(name, group):
        return [(data, METHODS[name][0](data)) for data in groups[group].values()]

    def cell(name, column):
        _, meant_for, targets = METHODS[name]
        group = "wide" if column == "class F1" else column
        if group not in meant_for or (column == "class F1" and "the best" in name):
            return ""
        measure = Labelled.class_f1 if column == "class F1" else Labelled.score
        try:
            scores = [measure(*pair) for pair in found(name, group)]
        except ImportError:
            return "not installed"
        if column == "wide":
            on_wide[name] = scores
        is_missed = round(np.mean(scores), 3) < targets.get(column, 0)
        return f"{np.mean(scores):.3f}" + (f" MISSED {targets[column]}" if is_missed else "")

    names = [name for name in METHODS if options.only in name]
    print_table(["method", *columns], ([name, *(cell(name, c) for c in columns)] for name in names))
    if on_wide:
        by_set = zip(groups["wide"], *on_wide.values(), strict=True)
        print_table(
            ["set", *on_wide], ([name, *(f"{x:.2f}" for x in row)] for name, *row in by_set)
        )
    if data := groups.get("wide", {}).get("clinc150"):
        is_noise = nnclust.auto_cluster(data.X, noise=True, metric=data.metric) < 0
        outliers, others = (is_noise[(data.truth < 0) == kind].mean() for kind in (True, False))
        print(f"\nclinc150, noise=True: {outliers:.1%} of the outliers, {others:.1%} of the rest")


if __name__ == "__main__":
    main()
