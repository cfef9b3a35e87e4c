"""What is compared with what, and the ratio that each comparison is meant to reach."""

from dataclasses import dataclass, field


@dataclass
class Race:
    """Our call against the fastest of some peers; `target` is their time over ours."""

    workload: str
    peers: list[str]
    target: float | None
    call: str = "jarvis_patrick"
    parameters: dict = field(default_factory=dict)
    avx2: bool = False


@dataclass
class Cost:
    """One of our calls against `base_call` on `base`; `limit` is its time over that."""

    workload: str
    call: str
    limit: float | None
    parameters: dict = field(default_factory=dict)
    base: str | None = None
    base_parameters: dict = field(default_factory=dict)
    megabytes: float | None = None
    base_call: str = "jarvis_patrick"


TREES = ["quitefastmst", "pykdtree", "pynanoflann"]
WIDE = ["ann-search Kmknn", "ann-search Exhaustive", "faiss"]
HEADLINE = [
    ("places", TREES, 3),
    ("plane", TREES[:2], 5),
    ("cloud", TREES[:2], 5),
    ("pca10", TREES, 3),
    ("pca50", WIDE, 10),
    ("pixels", WIDE[1:], 8),
]
SHAPES = [
    ("uniform-1000000-1", ["pykdtree", "SciPy"], 20),
    ("uniform-500000-2-float32", TREES[:2], 5),
    ("clustered-300000-2", TREES[:2], 100),
    ("integers-500000-2", TREES[:2], 20),
    ("skewed-300000-4", TREES[:2], 20),
    ("uniform-100000-8-float32", TREES + WIDE[:1], 10),
    ("clustered-100000-16", TREES[:1] + WIDE[:1], 50),
    ("skewed-40000-32-float32", WIDE, 20),
    ("uniform-30000-100-float32", WIDE[1:], 100),
    ("clustered-50000-128-float32", WIDE[:2], 20),
    ("uniform-15000-1000-float32", WIDE[1:], 5),
    ("clustered-20000-1000", WIDE[::2], 20),
]
TANIMOTO = {"metric": "tanimoto"}
SERIES = {**TANIMOTO, "max_distance": 0.35}
COSINE = {"metric": "cosine"}
QUERIES = "our knn of queries"
SUMMARY = "our summary of one cluster"
CHAMELEON = "our chameleon from lists"
RECALL = {"recall": 0.992}
INVERTED_FILES = ["rabitqlib IvfIndex", "faiss IVF fast scan"]
SCIPY = ["SciPy", "scikit-learn"]
SCALED = "our knn of scaled queries"
N_LOG_N = 12.5  # for ten times the rows


def tenfold(name, tenth, call, parameters):
    return Cost(name, call, N_LOG_N, parameters, f"{name}:{tenth}", parameters, base_call=call)


GROUPS = {
    "headline": [Race(*row) for row in HEADLINE]
    + [Race("embeddings", WIDE[1:2], 8)]
    + [Race("spirals", ["R jpclust"], 10, parameters={"k": 10})],
    "knn": [Race(name, peers, 2, "knn") for name, peers, _ in HEADLINE],
    "queries": [
        *(Race(name, ["quitefastmst, queries"], 2, QUERIES) for name in ("plane", "cloud")),
        *(
            Race(name, [f"{peer}, queries" for peer in WIDE], 2.5, QUERIES)
            for name in ("embeddings", "pca50")
        ),
        Race("molecules", ["faiss, queries"], 15, QUERIES, TANIMOTO),
        Race("glosses", ["sparse_dot_topn, queries"], 2, QUERIES, COSINE),
        Race("plane", ["SciPy, one query"], 1, "our Index, one query"),
        Race("embeddings", ["faiss, one query"], 2, "our Index, one query"),
    ],
    "approximate-queries": [
        Race("embeddings", INVERTED_FILES, target, "our approximate Index", {"timed": timed})
        for timed, target in [("queries", 3), ("whole", 2.5), ("one", 1)]
    ],
    "approximate": [
        *(
            Race(name, ["pynndescent"], 3, "knn", {"recall": recall})
            for name, recall in [("embeddings", 0.968), ("shifted", 0.992), ("pixels", 0.997)]
        ),
        Race("embeddings", ["EVoC"], 4, "auto_cluster"),
        Race("shifted", ["EVoC"], 7, "auto_cluster"),
    ],
    "radius": [
        *(
            Race(
                name,
                [f"{peer}, radius" for peer in peers],
                3,
                "radius_neighbors",
                {"max_distance": radius},
            )
            for name, radius, peers in [
                ("plane", 0.03, SCIPY),
                ("cloud", 0.1, SCIPY),
                ("places", 0.1, SCIPY),
                ("places", 0.5, SCIPY),
                ("pca50", 2.5, ["scikit-learn", "faiss"]),
            ]
        ),
        *(
            Race(name, ["dbscan of Wang, Gu and Shun"], 2, "dbscan", {"eps": eps, "min_pts": 10})
            for name, both in [("plane", (0.05, 0.5)), ("cloud", (0.3, 3)), ("places", (0.1, 2))]
            for eps in both
        ),
        Race("pca50", ["scikit-learn DBSCAN"], 10, "dbscan", {"eps": 2.5, "min_pts": 10}),
        Race("molecules", ["bblean"], 10, "butina", SERIES),
        Race("molecules", ["RDKit MaxMinPicker"], 5, "maxmin", {**TANIMOTO, "n_picks": 1000}),
        Race("molecules", ["RDKit MaxMinPicker"], 15, "maxmin", {**TANIMOTO, "n_picks": 10_000}),
    ],
    "thresholds": [
        Cost(name, call, 3, unset, base_call=call)
        for name in ("plane", "places", "pca50")
        for call, unset in [
            ("jarvis_patrick", {"kt": None}),
            ("snn_density", {"eps": None, "min_pts": None}),
        ]
    ],
    "avx2": [
        Race(name, peers, 3 if name == "pixels" else 1, avx2=True) for name, peers, _ in HEADLINE
    ],
    "shapes": [Race(name, peers, 2, parameters={"k": k}) for name, peers, k in SHAPES],
    "metrics": [
        Race("molecules", ["faiss"], 25, parameters=TANIMOTO),
        Race("molecules", ["FPSim2 (scaled)"], None, parameters=TANIMOTO),
        Race("molecules", ["NumKong (kernel only, scaled)"], None, parameters=TANIMOTO),
        Race("densebits", ["faiss"], 3, parameters=TANIMOTO),
        Race("glosses", ["sparse_dot_topn"], 4, parameters=COSINE),
        Race("pca50", ["faiss"], 3, parameters=COSINE),
        Race("pixels", ["faiss"], 3, parameters=COSINE),
        *(
            Race(name, SCIPY, 3, parameters={"metric": metric})
            for metric in ("manhattan", "chebyshev")
            for name in ("places", "pca10", "pca50:20000")
        ),
        Race("radians", SCIPY, 3, parameters={"metric": "haversine"}),
    ],
    "hard": [
        Race("dense_glosses", ["scikit-learn"], 1, "knn", COSINE),
        Race("timestamps", ["SciPy"], 1, "knn", COSINE),
        *(
            Race(name, ["scikit-learn"], 1, "knn")
            for name in ("uneven_norms", "coded_column", "one_hot")
        ),
        Race("years", ["scikit-learn"], 1, "knn", COSINE),
        Race("documents", ["sparse_dot_topn"], 1, "knn", COSINE),
        Race("documents:1500", ["scikit-learn, all pairs"], 1, SUMMARY, COSINE),
        Race("integers-100000-6", ["quitefastmst"], 1, "knn"),
        Race("uniform-20000-50", ["scikit-learn"], 1, "knn", {"k": 500}),
        Race("long_rows", ["scikit-learn"], 1, "knn"),
        Race("huge_column", ["SciPy"], 1, "knn", COSINE),
    ],
    "corners": [
        Cost("five_terms:10000", "auto_cluster", 2, base_call="leiden"),
        tenfold("five_terms", 10_000, "auto_cluster", {}),
        Cost("embeddings", "our membership", 1, base_call="auto_cluster"),
        Cost("uniform-60000-64", "knn", 1, {"recall": 0.99}, base_call="knn"),
        Cost("normal", SCALED, 2, {"scale": 1e6}, base_call=SCALED),
        tenfold("pole", 20_000, "auto_cluster", {"metric": "earth"}),
        tenfold("round_blobs", 30_000, "butina", {"max_distance": 3}),
        Cost(
            "round_blobs",
            "dbscan",
            N_LOG_N,
            {"eps": 2, "min_pts": 15_000},
            "round_blobs:30000",
            {"eps": 2, "min_pts": 1500},
            base_call="dbscan",
        ),
        tenfold("ring", 20_000, SCALED, {"scale": 1e-3}),
        tenfold("ring", 20_000, SUMMARY, {}),
        Cost("even_ring", SUMMARY, N_LOG_N, {}, "small_even_ring", base_call=SUMMARY),
    ],
    "graph": [Race("pca50", ["Seurat ComputeSNN"], 8, "our Seurat graph")],
    "leiden": [
        Race(name, ["NetworKit ParallelLeiden"], 2, "our leiden_graph")
        for name in ("pca50", "embeddings", "plane")
    ],
    "auto": [
        Cost("pca50", "auto_cluster", 1.5),
        Cost("pca50", "leiden", 1.5),
        Cost("plane", "auto_cluster", 6, megabytes=600),
        Cost("plane", "leiden", 10, megabytes=600),
    ],
    "others": [
        Race("plane:20000", ["diameter-clustering"], 100, "fixed_diameter", {"diameter": 2}),
        Race(
            "molecules:20000", ["RDKit Butina"], 1, "fixed_diameter", {**TANIMOTO, "diameter": 0.4}
        ),
        Race("plane:50000", ["chameleon-cluster"], 5, "chameleon", {"n_clusters": 50}),
        Race("plane", ["Genie"], 2, "auto_cluster"),
        Race("plane", ["fast_hdbscan"], 10, "auto_cluster"),
    ],
    "costs": [
        Cost("plane", "jarvis_patrick", None, megabytes=200),
        Cost("plane", "jarvis_patrick", 1 / 1.7, base_parameters={"n_jobs": 1}),
        Cost("pca50", "jarvis_patrick", 1 / 1.7, base_parameters={"n_jobs": 1}),
        *(
            Cost(f"{name}:{change}", "jarvis_patrick", 2, base=name)
            for name in ("plane", "pca50")
            for change in ("copies", "outlier")
        ),
        Cost("plane", "snn_density", 2),
        Cost("plane", "snn_hierarchy", 4),
        Cost("plane", "sweep", 4),
        *(
            Cost("plane", "fixed_diameter", 10, {"diameter": d})
            for d in (0.01, 0.3, 1, 10, 100, 200)
        ),
        Cost("plane", "chameleon", None, {"n_clusters": 50}, megabytes=1500),
        Cost("plane", "our estimator", None),
        Cost("plane", "our command line", 4),
    ],
    "dask": [
        Cost("uniform-80000-300-float32", "our Dask", 1 / 0.75),
        Cost("plane", "our Dask", 1 / 0.25),
        Cost("molecules", "our Dask", None, TANIMOTO, base_parameters=TANIMOTO),
    ],
    "dask-auto": [
        Cost(name, "our Dask auto_cluster", 1 / 0.6, base_call="auto_cluster")
        for name in ("embeddings", "shifted")
    ],
    "many-rows": [
        Cost(
            "shifted",
            "auto_cluster",
            None,
            base="shifted:200000",
            megabytes=500,
            base_call="auto_cluster",
        ),
        Cost(
            "shifted5m",
            "auto_cluster",
            6.5,
            base="shifted5m:1000000",
            megabytes=2500,
            base_call="auto_cluster",
        ),
    ],
    "growth": [
        Cost("shifted", "knn", 8, RECALL, "shifted:200000", RECALL, base_call="knn"),
        Cost("normal", CHAMELEON, 5, base="normal:15000", base_call=CHAMELEON),
        Cost("radians", SUMMARY, 5, {"metric": "haversine"}, base_call=SUMMARY),
        Cost("pixels:16000", "fixed_diameter", None, {"diameter": 16}),
    ],
    "large": [
        Cost("plane10m", "jarvis_patrick", 13, base="plane", megabytes=2000),
        Cost("molecules1m", "butina", None, SERIES, "molecules", SERIES, 1000, "butina"),
        Cost("molecules1m", "jarvis_patrick", None, TANIMOTO, "molecules", TANIMOTO, 1500),
    ],
}
