"""Times `layout` beside umap-learn and `describe` beside scanpy, and scores the pictures."""

import numpy as np
from scipy import sparse
from sklearn.metrics import silhouette_score

import nnclust
import workloads
from scores import print_table
from table_scores import seconds

TARGETS = "8x umap-learn; on pca50 accuracy 0.79, kept 0.20, gaps 0.16, triplets 0.76; 3x scanpy"


def picture_scores(X, truth, true_neighbours, Y):
    """A vote of the 10 nearest in the picture, the share of the 15 true neighbours that stay among
    the 15 nearest, the labels' silhouette, and the share of triples whose order holds."""
    drawn = nnclust.knn(Y, 15).indices
    votes = truth[drawn[:, :10]]
    winners = (votes[:, :, None] == votes[:, None]).sum(axis=2).argmax(axis=1)
    a, b, c = np.random.default_rng(0).integers(len(X), size=(3, 200_000))
    orders = [((Z[a] - Z[b]) ** 2).sum(axis=1) < ((Z[a] - Z[c]) ** 2).sum(axis=1) for Z in (X, Y)]
    return (
        np.mean(votes[np.arange(len(X)), winners] == truth),
        (drawn[:, :, None] == true_neighbours[:, None]).any(axis=2).mean(),
        silhouette_score(Y, truth, sample_size=20_000, random_state=0),
        np.mean(orders[0] == orders[1]),
    )


def layouts():
    """Fashion's own labels score pca50, and auto_cluster's the embeddings."""
    from umap import UMAP

    for name, metric in (("pca50", "euclidean"), ("embeddings", "cosine")):
        X = workloads.load(name)
        truth = (
            workloads.fashion_labels()
            if name == "pca50"
            else nnclust.auto_cluster(X, metric=metric)
        )
        near = nnclust.knn(X, 15, metric, recall=0.98).indices
        peer = UMAP(metric=metric, compatibility_layout=False).fit_transform
        peer(X[:12_000])  # numba compiles
        for who, call in (
            ("nnclust", lambda X, m=metric: nnclust.layout(X, metric=m)),
            ("umap-learn", peer),
        ):
            found = []
            took = seconds(lambda: found.append(call(X)), 2)  # noqa: B023
            yield (
                name,
                who,
                f"{took:.2f}",
                *(f"{x:.3f}" for x in picture_scores(X, truth, near, found[0])),
            )


def markers():
    """Made counts: 50,000 cells of 20 types, with 1,000 of 20,000 genes each."""
    import scanpy as sc

    rng = np.random.default_rng(0)
    types = rng.integers(0, 20, 50_000)
    genes = 20 * np.arange(1000) + (rng.geometric(0.2, (50_000, 1000)) + types[:, None]) % 20
    values = np.log1p(rng.geometric(0.4, genes.size), dtype="f")
    cells = sc.AnnData(sparse.csr_matrix((values, genes.ravel(), 1000 * np.arange(50_001))))
    cells.obs["type"] = types.astype(str)
    ours = seconds(lambda: nnclust.describe(cells, types))
    theirs = seconds(lambda: sc.tl.rank_genes_groups(cells, "type", method="t-test"), 2)
    print(f"\nmarkers of 50,000 cells: {ours:.2f} s; scanpy's t-test: {theirs:.2f} s")


if __name__ == "__main__":
    print(f"targets: {TARGETS}")
    print_table(["data", "by", "seconds", "accuracy", "kept", "gaps", "triplets"], layouts())
    markers()
