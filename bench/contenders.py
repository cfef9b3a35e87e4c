"""Everything that is timed. Each takes the data and the parameters, does any set-up that is not
to be counted, and returns the call to time. Index builds are counted."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import workloads

THREADS = int(os.environ.get("OMP_NUM_THREADS", "2"))
CONTENDERS = {}
WITHOUT_K = (
    "fixed_diameter",
    "chameleon",
    "auto_cluster",
    "radius_neighbors",
    "butina",
    "dbscan",
    "maxmin",
)
GIVEN_THRESHOLDS = {"jarvis_patrick": {"kt": 0.6}, "snn_density": {"eps": 0.6, "min_pts": 10}}


def contender(name):
    return lambda function: CONTENDERS.setdefault(name, function)


class Measured(float):
    """Seconds that a call has measured itself, to be used in place of its wall time."""


def ours(function, X, k=20, metric="euclidean", **parameters):
    import nnclust

    X = nnclust.PackedBits(X) if metric == "tanimoto" else X
    if function not in WITHOUT_K:
        parameters["k"] = k
    parameters = GIVEN_THRESHOLDS.get(function, {}) | parameters
    parameters.setdefault("n_jobs", THREADS)
    return lambda: getattr(nnclust, function)(X, metric=metric, **parameters)


@contender("our Seurat graph")
def seurat_graph(X, k=20):
    import nnclust

    lists = nnclust.knn(X, k)
    return lambda: nnclust.snn_graph(lists, k, "jaccard", "overlap", 1 / 15, n_jobs=THREADS)


@contender("quitefastmst")
def quitefastmst_knn(X, k=20):
    import quitefastmst

    return lambda: quitefastmst.knn_euclid(X, k)


@contender("pykdtree")
def pykdtree_knn(X, k=20):
    from pykdtree.kdtree import KDTree

    return lambda: KDTree(X).query(X, k + 1)


@contender("pynanoflann")
def pynanoflann_knn(X, k=20):
    from pynanoflann import KDTree

    def search():
        tree = KDTree(k + 1, leaf_size=20)
        tree.fit(X)
        return tree.kneighbors(X, n_jobs=THREADS)

    return search


@contender("SciPy")
def scipy_knn(X, k=20, metric="euclidean"):
    from scipy.spatial import KDTree

    p = {"manhattan": 1, "chebyshev": np.inf}.get(metric, 2)
    if metric == "cosine":
        X = X / np.linalg.norm(X, axis=1, keepdims=True)
    if metric == "haversine":  # SciPy's way is to search points on the sphere
        latitude, longitude = X.T
        X = np.c_[
            np.cos(latitude)[:, None] * np.c_[np.cos(longitude), np.sin(longitude)],
            np.sin(latitude),
        ]
    return lambda: KDTree(X, balanced_tree=False).query(X, k + 1, p=p, workers=THREADS)


@contender("scikit-learn")
def sklearn_knn(X, k=20, metric="euclidean"):
    from sklearn.neighbors import NearestNeighbors

    return lambda: (
        NearestNeighbors(n_neighbors=k, metric=metric, n_jobs=THREADS).fit(X).kneighbors()
    )


@contender("our summary of one cluster")
def summary(X, metric="euclidean"):
    import nnclust

    return lambda: nnclust.summarize(X, np.zeros(X.shape[0], int), metric=metric, n_jobs=THREADS)


@contender("our membership")
def membership(X):
    import nnclust

    labels = nnclust.auto_cluster(X)
    return lambda: nnclust.membership(X, labels, n_jobs=THREADS)


@contender("scikit-learn, all pairs")
def sklearn_pairs(X, metric):
    from sklearn.metrics import pairwise_distances

    return lambda: pairwise_distances(X, metric=metric)


@contender("our chameleon from lists")
def chameleon_from_lists(X):
    import nnclust

    lists = nnclust.knn(X, 10)
    return lambda: nnclust.chameleon(lists, 10, n_jobs=THREADS)


@contender("ann-search Kmknn")
def kmknn(X, k=20):
    from ann_search import KmknnIndex

    return lambda: KmknnIndex(k + 1).fit(X).kneighbors()


@contender("ann-search Exhaustive")
def exhaustive(X, k=20):
    from ann_search import ExhaustiveIndex

    return lambda: ExhaustiveIndex(k + 1).fit(X).kneighbors()


@contender("faiss")
def faiss_flat(X, k=20, metric="euclidean"):
    import faiss

    if metric == "tanimoto":  # it has only Hamming
        index = faiss.IndexBinaryFlat(8 * X.shape[1])
    else:
        X = X.astype(np.float32)
        index = (faiss.IndexFlatIP if metric == "cosine" else faiss.IndexFlatL2)(X.shape[1])
    if metric == "cosine":
        faiss.normalize_L2(X)
    index.add(X)
    return lambda: index.search(X, k + 1)


def scaled(call, share):
    """Times a call that does only a share of the work."""
    from timeit import timeit

    return lambda: Measured(timeit(call, number=1) / share)


@contender("NumKong (kernel only, scaled)")
def numkong_kernel(X, metric):
    from concurrent.futures import ThreadPoolExecutor

    import numkong

    targets = numkong.hammings_pack(X, dtype="uint1")

    def score():
        with ThreadPoolExecutor(THREADS) as pool:
            for _ in pool.map(
                lambda rows: numkong.jaccards_packed(rows, targets), np.split(X[:4096], 64)
            ):
                pass

    return scaled(score, 4096 / len(X))


@contender("FPSim2 (scaled)")
def fpsim2_top_k(X, metric, k=20):
    from concurrent.futures import ThreadPoolExecutor

    from FPSim2 import FPSim2Engine
    from FPSim2.io import create_db_file

    smiles = workloads.moses_smiles("test", len(X))
    path = workloads.CACHE / f"fpsim2-{len(X)}.h5"
    if not path.exists():
        rows = [[text, i + 1] for i, text in enumerate(smiles)]
        create_db_file(rows, str(path), "smiles", "Morgan", {"radius": 2, "fpSize": 2048})
    engine = FPSim2Engine(str(path))

    def search():
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(lambda query: engine.top_k(query, k + 1, 0.0), smiles[::50]))

    return scaled(search, 1 / 50)


@contender("sparse_dot_topn")
def sparse_dot(X, metric, k=20):
    from sparse_dot_topn import sp_matmul_topn

    transposed = X.T.tocsr()
    return lambda: sp_matmul_topn(X, transposed, k + 1, n_threads=THREADS)


@contender("diameter-clustering")
def max_diameter(X, diameter):
    from diameter_clustering import MaxDiameterClustering

    return lambda: MaxDiameterClustering(diameter, metric="euclidean").fit_predict(X)


@contender("RDKit Butina")
def butina(X, metric, diameter):
    from rdkit.DataStructs import BulkTanimotoSimilarity, CreateFromBinaryText
    from rdkit.ML.Cluster.Butina import ClusterData

    bits = [CreateFromBinaryText(row.tobytes()) for row in X]

    def cluster():
        rows = [
            BulkTanimotoSimilarity(bits[i], bits[:i], returnDistance=True) for i in range(1, len(X))
        ]
        return ClusterData(np.concatenate(rows), len(X), diameter, isDistData=True)

    return cluster


@contender("chameleon-cluster")
def pychameleon(X, n_clusters):
    from pychameleon import Chameleon

    return lambda: Chameleon(n_clusters).fit_predict(X)


@contender("Genie")
def genie(X):
    from genieclust import Genie

    return lambda: Genie(50).fit_predict(X)


@contender("fast_hdbscan")
def fast_hdbscan(X):
    from fast_hdbscan import HDBSCAN

    HDBSCAN().fit(X[:2000])  # compiles
    return lambda: HDBSCAN().fit_predict(X)


@contender("pynndescent")
def nn_descent(X, k=20, recall=None):
    """It cannot be asked for a recall; the races name the one that it reaches."""
    from pynndescent import NNDescent

    def search(rows):
        return NNDescent(rows, n_neighbors=k + 1, low_memory=False, n_jobs=THREADS).neighbor_graph

    search(X[:5000])  # compiles
    return lambda: search(X)


@contender("EVoC")
def evoc(X):
    from evoc import EVoC

    EVoC().fit_predict(X[:5000])  # compiles
    return lambda: EVoC().fit_predict(X)


def jaccard_graph(X):
    import nnclust

    return nnclust.snn_graph(X, 20, "jaccard", "either")


@contender("our leiden_graph")
def our_leiden_graph(X):
    import nnclust

    graph = jaccard_graph(X)
    return lambda: nnclust.leiden_graph(graph, n_jobs=THREADS)


@contender("NetworKit ParallelLeiden")
def networkit_leiden(X):
    import networkit
    from scipy import sparse

    upper = sparse.triu(jaccard_graph(X)).tocoo()
    ends = upper.row.astype(np.uint64), upper.col.astype(np.uint64)
    graph = networkit.GraphFromCoo((upper.data, ends), len(X), weighted=True)
    return lambda: networkit.community.ParallelLeiden(graph).run()


def in_r(package, matrix, call, repeats):
    """Runs `call` on the matrix `x` with the first Rscript in $RSCRIPTS that has the package."""

    def run():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "x"
            matrix.astype(float).tofile(path)
            script = f"""loadNamespace("{package}") -> ignored
                x <- matrix(readBin("{path}", "double", {matrix.size}), {len(matrix)}, byrow = TRUE)
                ignored <- {call}
                cat(system.time(for (i in 1:{repeats}) {call})[["elapsed"]] / {repeats})"""
            for rscript in os.environ.get("RSCRIPTS", "Rscript").split():
                done = subprocess.run(
                    ["env", rscript, "-e", script], capture_output=True, check=False
                )
                if done.returncode == 0:
                    return Measured(done.stdout)
        raise FileNotFoundError(f"needs R's {package}")

    return run


@contender("R jpclust")
def r_jpclust(X, k):
    return in_r("dbscan", X, f"dbscan::jpclust(x, {k}, ceiling(0.6 * {k}))", repeats=200)


@contender("Seurat ComputeSNN")
def r_seurat(X, k=20):
    import nnclust

    lists = np.c_[np.arange(len(X)), nnclust.knn(X, k).indices] + 1
    return in_r("Seurat", lists, "Seurat:::ComputeSNN(x, 1 / 15)", repeats=1)
