"""How much the clusters change when rows go, and how well their support foretells it."""

import argparse
from pathlib import Path

import dask.array as da
import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import nnclust
import nnclust.dask
from scores import Labelled, print_table, wide
from workloads import load

# The least adjusted Rand index for auto_cluster: with one row dropped, and with 1%.
TARGETS = {"embeddings": (0.90, 0.75), "wide": (0.97, 0.91)}
LEAST_CORRELATION = 0.7
LARGEST_SHARE = 0.1  # of embeddings


def without(data, dropped, cluster, draws):
    """Yields the rows that are kept, and their labels."""
    for seed in range(draws):
        kept = np.sort(np.random.default_rng(seed).permutation(len(data.truth))[dropped:])
        X = nnclust.PackedBits(data.X.rows[kept]) if data.metric == "tanimoto" else data.X[kept]
        yield kept, cluster(X, metric=data.metric)


def agreement(data, cluster, draws):
    """With one row dropped; with 1%; the most that the count then changes; the largest share."""
    labels, result = cluster(data.X, metric=data.metric), []
    for dropped in (1, len(labels) // 100):
        runs = list(without(data, dropped, cluster, draws))
        result.append(np.mean([adjusted_rand_score(labels[kept], own) for kept, own in runs]))
    change = max(abs(own.max() - labels.max()) for _, own in runs) / (labels.max() + 1)
    return *result, change, np.bincount(labels).max() / len(labels)


def support_and_overlap(data, draws):
    model, overlaps = nnclust.AutoCluster(metric=data.metric).fit(data.X), []
    for kept, own in without(data, len(data.truth) // 10, nnclust.auto_cluster, draws):
        common = contingency_matrix(model.labels_[kept], own)
        best = (common / (common.sum(1, keepdims=True) + common.sum(0) - common)).max(1)
        overlaps.append(np.bincount(np.unique(model.labels_[kept]), best, len(model.support_)))
    return np.c_[model.support_, np.mean(overlaps, axis=0)]


def shown(value, is_missed=False):
    return f"{value:.3f}" + " MISSED" * bool(is_missed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", type=Path, help="a folder of wide sets, as for scores.py")
    parser.add_argument("--draws", type=int, default=3)
    options = parser.parse_args()
    X = load("embeddings")
    groups = {"embeddings": [Labelled(X, np.zeros(len(X)), "cosine")]}
    groups |= {"wide": list(wide(options.wide).values())} if options.wide else {}

    def row(name, cluster):
        one, more, change, largest = np.mean(
            [agreement(data, cluster, options.draws) for data in groups[name]], axis=0
        )
        is_auto = cluster is nnclust.auto_cluster
        least, is_limited = TARGETS[name] if is_auto else (0, 0), is_auto and name == "embeddings"
        return [
            f"{cluster.__name__}, {name}",
            shown(one, one < least[0]),
            shown(more, more < least[1]),
            shown(change, is_limited and change > 0.1),
            shown(largest, is_limited and largest > LARGEST_SHARE),
        ]

    print_table(
        ["", "one row dropped", "1% dropped", "change in count", "largest share"],
        (row(name, f) for f in (nnclust.auto_cluster, nnclust.leiden) for name in groups),
    )
    on_dask = nnclust.dask.auto_cluster(da.from_array(X, (10_000, -1)), metric="cosine")
    closeness = adjusted_rand_score(nnclust.auto_cluster(X, metric="cosine"), on_dask)
    print("\nDask against the local call, embeddings:", shown(closeness))
    if options.wide:
        pairs = np.vstack([support_and_overlap(data, 2 * options.draws) for data in groups["wide"]])
        correlation = spearmanr(*pairs.T).statistic
        print("\nsupport against overlap:", shown(correlation, correlation < LEAST_CORRELATION))
        print("their means:", pairs.mean(0).round(2), "over", len(pairs), "clusters")


if __name__ == "__main__":
    main()
