"""Measures updates, compact models and the scores of new rows."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import nnclust
import workloads
from scores import Labelled, wide


def on_embeddings():
    X = np.random.default_rng(0).permutation(workloads.load("embeddings"))
    old, new = np.split(X, [len(X) * 10 // 11])
    start = time.perf_counter()
    nnclust.AutoCluster(metric="cosine").fit(X)
    anew = time.perf_counter() - start
    model = nnclust.AutoCluster(metric="cosine").fit(old)
    with tempfile.TemporaryDirectory() as folder:
        nnclust.save(model, path := Path(folder) / "model", compact=True)
        same = np.mean(nnclust.load(path).predict(new[:4000]) == model.predict(new[:4000]))
        print(
            f"compact: 1/{old.nbytes / path.stat().st_size:.1f} of the rows (1/7), "
            f"{same:.1%} the same (96%)"
        )
    before, start = model.labels_, time.perf_counter()
    kept = np.mean(model.update(new).labels_[: len(old)] == before)
    took, opened = time.perf_counter() - start, np.sum(model.changes_["change"] == "new")
    print(
        f"update: {kept:.1%} kept (95%), {opened} opened, "
        f"{took:.1f} s against {anew:.1f} s (a third)"
    )


def after_ten_updates(data):
    """Of 10% each. Returns its score, a new fit's, and the least share that kept its number."""
    order = np.random.default_rng(0).permutation(len(data.truth))
    data = Labelled(data.X[order], data.truth[order], data.metric)
    ends = [round(len(order) / 1.1**left) for left in range(10, -1, -1)]
    model = nnclust.AutoCluster(metric=data.metric).fit(data.X[: ends[0]])
    kept = []
    for end in ends[1:]:
        before = model.labels_
        kept.append(
            np.mean(model.update(data.X[len(before) : end]).labels_[: len(before)] == before)
        )
    anew = nnclust.auto_cluster(data.X, metric=data.metric)
    return data.score(model.labels_), data.score(anew), min(kept)


def on_labelled_sets(sets):
    scores = {name: after_ten_updates(data) for name, data in sets.items()}
    print(*(f"{name} {ours:.2f}/{anew:.2f}" for name, (ours, anew, _) in scores.items()), sep="; ")
    print(
        "after ten updates: {:.3f}, against {:.3f} (within 0.03); at the worst, {:.0%} kept".format(
            *np.mean([*scores.values()], 0)
        )
    )
    if data := sets.get("clinc150"):
        is_new = (data.truth < 0) | (np.arange(len(data.truth)) % 5 == 0)
        model = nnclust.AutoCluster(metric=data.metric).fit(data.X[~is_new])
        area = roc_auc_score(data.truth[is_new] >= 0, model.score_samples(data.X[is_new]))
        print(f"clinc150's outliers: AUC {area:.3f} (0.84)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", type=Path, help="score this folder's sets, and time nothing")
    folder = parser.parse_args().wide
    on_labelled_sets(wide(folder)) if folder else on_embeddings()
