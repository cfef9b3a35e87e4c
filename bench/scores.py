"""Scores clusterings against known labels, by the mean adjusted Rand index.

Rows whose true label is noise are left out; rows that a method calls noise count as one more
cluster. Every method has one setting for all sets.
"""

import argparse
import gzip
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import nnclust
import workloads
from shapes import made_sets

# Each takes the data and the true number of clusters. The second item is the target on the suite.
METHODS = {
    "auto_cluster, given the count": (nnclust.auto_cluster, 0.83),
    "chameleon, given the count": (nnclust.chameleon, 0.73),
    "chameleon, absorb=0": (lambda X, m: nnclust.chameleon(X, m, absorb=0), None),
    "Lumbermark, given the count": (
        lambda X, m: import_module("lumbermark").Lumbermark(m).fit_predict(X),
        None,
    ),
    "Genie, given the count": (
        lambda X, m: import_module("genieclust").Genie(m).fit_predict(X),
        None,
    ),
    "auto_cluster, unaided": (lambda X, _: nnclust.auto_cluster(X), 0.72),
    "scikit-learn HDBSCAN, unaided": (lambda X, _: HDBSCAN().fit_predict(X), None),
}


def suite(folder):
    """NAME.data.gz and NAME.labels0.gz, as in Gagolewski's benchmark suite; label 0 is noise."""
    return [
        (np.loadtxt(path), np.loadtxt(str(path).replace(".data.", ".labels0."), dtype=int))
        for path in sorted(folder.glob("*.data.gz"))
    ]


def fashion():
    name = "/usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz"
    labels = gzip.decompress(workloads.debian_file("dataset-fashion-mnist", name))[8:]
    return [(workloads.load("pca50")[-10_000:], 1 + np.frombuffer(labels, np.uint8))]


def score(method, sets):
    try:
        labelled = [(method(X, len(set(truth) - {0})), truth) for X, truth in sets]
    except ImportError:
        return "not installed"
    return f"{np.mean([adjusted_rand_score(t[t > 0], found[t > 0]) for found, t in labelled]):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, nargs="?", help="a folder of labelled data sets")
    folder = parser.parse_args().suite
    warnings.simplefilter("ignore")

    digits, values = load_digits(return_X_y=True)
    # Seeds 0 to 4 helped to choose auto_cluster's constants, so they are not scored.
    made = [pair for seed in (5, 6, 7) for pair in made_sets(seed).values()]
    groups = {"suite": suite(folder)} if folder else {}
    groups["made shapes"] = [pair for pair in made if pair[1].max() > 1]
    groups["digits"] = [(digits, values + 1)]
    try:
        groups["Fashion-MNIST"] = fashion()
    except FileNotFoundError as error:
        print(f"Fashion-MNIST {error}")

    print("| method |", " | ".join(groups), "| target on the suite |")
    print("|---" * (len(groups) + 2) + "|")
    for name, (method, target) in METHODS.items():
        scores = [score(method, sets) for sets in groups.values()]
        print("|", " | ".join([name, *scores, str(target or "")]), "|", flush=True)


if __name__ == "__main__":
    main()
