from collections.abc import Callable
from typing import Any, type_check_only

import numpy as np
from numpy.typing import NDArray

from ._search.graph import Graph

type _Array = NDArray[Any]
type _Indices = NDArray[np.int32]
type _Floats = NDArray[np.float64]
type _Labels = NDArray[np.int64]
type _Sparse = tuple[_Floats, _Indices, NDArray[np.int64], int]
type _Count = int | None
type _Strength = int | float | None
type _Hierarchy = tuple[_Floats, int, int, float, int]

type _Weights = _Floats | None
type _Found = tuple[Any, ...]  # the fields of a Graph
type _NoiseTest = tuple[_Indices, _Indices, float, list[float], int, bool]

class Options:
    def __init__(
        self,
        metric: str,
        *,
        p: float = 2.0,
        max_distance: float = ...,
        duplicates: str = "keep",
        method: str = "auto",
        n_jobs: int = 1,
        report: Callable[[str, float], object] | None = None,
        recall: float | None = 1.0,  # None is automatic
    ) -> None: ...

class Source:
    @staticmethod
    def dense(rows: _Array, /) -> Source: ...
    @staticmethod
    def condensed(values: _Array, /) -> Source: ...
    @staticmethod
    def bits(rows: NDArray[np.uint8], /) -> Source: ...
    @staticmethod
    def sparse(starts: _Array, indices: _Array, values: _Array, columns: int, /) -> Source: ...
    @staticmethod
    def items(
        items: list[Any],
        ranks: _Indices,
        metric: Callable[[Any, Any], float],
        target: Source | None,
        /,
    ) -> Source: ...
    @staticmethod
    def numbered(rows: int, /) -> Source: ...
    @staticmethod
    def graph(graph: Graph, /) -> Source: ...

VOTERS: int

class Index:
    def __init__(self, data: Source, options: Options, /) -> None: ...
    def __len__(self) -> int: ...
    def knn(self, queries: Source, k: _Count, options: Options, /) -> _Found: ...
    def voters(self, queries: Source, k: _Count, options: Options, /) -> _Found: ...
    def radius_neighbors(
        self, queries: Source, max_distance: float, options: Options, /
    ) -> _Sparse: ...
    def assign(
        self, labels: _Indices, queries: Source, k: _Count, options: Options, /
    ) -> tuple[_Labels, _Floats]: ...

@type_check_only
class Predictor:
    def predict(self, queries: Source, options: Options, /) -> _Labels: ...

class JarvisPatrickPredictor(Predictor):
    def __init__(
        self,
        data: Source,
        labels: _Indices,
        k: _Count,
        kt: _Strength,
        pairs: str,
        rescue: bool,
        options: Options,
        /,
    ) -> None: ...

class SnnDensityPredictor(Predictor):
    def __init__(
        self,
        data: Source,
        labels: _Indices,
        k: _Count,
        eps: _Strength,
        min_pts: _Count,
        border_points: bool,
        options: Options,
        /,
    ) -> None: ...

class VotePredictor(Predictor):
    def __init__(
        self,
        data: Source,
        labels: _Indices,
        weights: _Weights,
        test: _NoiseTest | None,
        options: Options,
        /,
    ) -> None: ...
    def memberships(self, queries: Source, options: Options, /) -> _Floats: ...

class ButinaPredictor(Predictor):
    def __init__(
        self,
        data: Source,
        labels: _Indices,
        centroids: _Indices,
        max_distance: float,
        options: Options,
        /,
    ) -> None: ...

class DbscanPredictor(Predictor):
    def __init__(
        self, data: Source, labels: _Indices, cores: _Indices, eps: float, options: Options, /
    ) -> None: ...

class FixedDiameterPredictor(Predictor):
    def __init__(
        self, data: Source, labels: _Indices, diameter: float, options: Options, /
    ) -> None: ...

def metric_name(name: str, /) -> str: ...
def is_squared(name: str, /) -> bool: ...
def allowed_cores() -> int: ...
def simd_path_count() -> int: ...
def limit_simd(name: str, /) -> None: ...
def pack_rdkit_bits(vectors: list[bytes], bits: int, /) -> NDArray[np.uint8]: ...
def knn(source: Source, k: _Count, options: Options, /) -> _Found: ...
def knn_of_queries(data: Source, queries: Source, k: _Count, options: Options, /) -> _Found: ...
def assign(
    data: Source, labels: _Indices, queries: Source, k: _Count, options: Options, /
) -> tuple[_Labels, _Floats]: ...
def graph_from_arrays(
    indices: _Array, distances: _Array | None, targets: _Count, options: Options, /
) -> _Found: ...
def lists_by_row(graph: Graph, options: Options, /) -> tuple[_Indices, _Floats]: ...
def snn_graph(
    source: Source, k: _Count, weight: str, pairs: str, min_weight: float, options: Options, /
) -> _Sparse: ...
def snn_hierarchy(source: Source, k: _Count, weight: str, options: Options, /) -> _Hierarchy: ...
def cut_at_weight(tree: _Hierarchy, min_weight: float, min_size: int, /) -> _Labels: ...
def cut_into(tree: _Hierarchy, n_clusters: int, min_size: int, /) -> _Labels: ...
def jarvis_patrick(
    source: Source,
    k: _Count,
    kt: _Strength,
    pairs: str,
    min_size: int,
    rescue: bool,
    options: Options,
    /,
) -> tuple[_Labels, int, float]: ...
def snn_density(
    source: Source,
    k: _Count,
    eps: _Strength,
    min_pts: _Count,
    border_points: bool,
    options: Options,
    /,
) -> tuple[_Labels, int, float, int]: ...
def fixed_diameter(
    source: Source, diameter: float, seed: _Count, options: Options, /
) -> _Labels: ...
def radius_neighbors(
    data: Source, max_distance: float, queries: Source | None, options: Options, /
) -> _Sparse: ...
def paired_distances(
    data: Source, queries: Source | None, rows: _Indices, options: Options, /
) -> _Floats: ...
def butina(
    data: Source, max_distance: float, weights: _Weights, options: Options, /
) -> tuple[_Labels, _Labels]: ...
def dbscan(
    data: Source,
    eps: float,
    min_pts: int,
    weights: _Weights,
    wants_cores: bool,
    options: Options,
    /,
) -> tuple[_Labels, _Labels]: ...
def deal_groups(
    groups: _Indices, strata: _Indices, quotas: list[int], options: Options, /
) -> _Labels: ...
def maxmin(data: Source, n_picks: int, first: list[int], options: Options, /) -> _Labels: ...
def chameleon(
    source: Source,
    n_clusters: int,
    k: _Count,
    min_size: float,
    alpha: float,
    absorb: float,
    bisect: Callable[[_Array, _Array, _Array, float], _Array],
    options: Options,
    /,
) -> _Labels: ...
def auto_cluster(
    source: Source,
    n_clusters: _Count,
    noise: bool,
    min_size: int,
    weights: _Weights,
    segments_of: _Array | None,
    wants_levels: bool,
    options: Options,
    /,
) -> tuple[_Labels, _NoiseTest | None, dict[str, _Array]]: ...
def layout(source: Source, options: Options, /) -> NDArray[np.float32]: ...
def survey(
    source: Source, labels: _Indices, wants_map: bool, wants_levels: bool, options: Options, /
) -> tuple[NDArray[np.float32], _Floats, _Floats, list[_Labels]]: ...
def dense_markers(
    cells: _Array, labels: _Indices, clusters: int, most: int, options: Options, /
) -> NDArray[np.void]: ...
def sparse_markers(
    starts: _Array,
    indices: _Indices,
    values: _Array,
    columns: int,
    labels: _Indices,
    clusters: int,
    most: int,
    options: Options,
    /,
) -> NDArray[np.void]: ...
def noise_test(
    source: Source, labels: _Indices, weights: _Weights, options: Options, /
) -> _NoiseTest: ...
def membership(source: Source, labels: _Indices, options: Options, /) -> _Floats: ...
def leiden(
    source: Source, k: _Count, resolutions: list[float], weights: _Weights, options: Options, /
) -> list[tuple[_Labels, _Floats]]: ...
def leiden_graph(
    starts: _Array, indices: _Indices, weights: _Array, resolution: float, options: Options, /
) -> _Labels: ...
def sweep(
    source: Source, ks: list[int], kts: list[int], options: Options, /
) -> NDArray[np.void]: ...
def summarize(source: Source, labels: _Indices, options: Options, /) -> NDArray[np.void]: ...

# The steps of nnclust.dask.
def resolve_k(k: _Count, rows: int, /) -> int: ...
def resolve_query_k(k: _Count, rows: int, /) -> int: ...
def resolve_max_distance(options: Options, /) -> float: ...
def check_linking(kt: _Strength, k: int, pairs: str, min_size: int, /) -> None: ...
def check_rows(source: Source, options: Options, /) -> int: ...
def sort_rows(source: Source, options: Options, /) -> tuple[_Indices, NDArray[np.uint8]]: ...
def search_block(
    source: Source,
    positions: _Indices,
    k: int,
    split: int,
    reach: _Floats | None,
    options: Options,
    /,
) -> tuple[_Indices, _Floats]: ...
def merge_lists(
    indices: _Indices,
    distances: _Floats,
    rows: _Indices,
    offered: _Indices,
    offered_distances: _Floats,
    /,
) -> None: ...
def link_part(
    positions: _Indices,
    indices: _Indices,
    copies: _Indices,
    total: int,
    kt: float,
    pairs: str,
    options: Options,
    /,
) -> _Indices: ...
def unite(total: int, links: list[_Indices], /) -> _Indices: ...
def rescue(
    indices: _Indices, start: int, names: _Indices, sizes: _Indices, min_size: int, /
) -> _Indices: ...
def relabel(names: _Indices, min_size: int, /) -> _Labels: ...

# Steps of nnclust.dask's approximate search, and of clustering its lists.

class Cells:
    def __init__(
        self, centre: list[float], scale: float, centroids: NDArray[np.int16], exact_cost: float, /
    ) -> None: ...
    def fields(self) -> tuple[list[float], float, NDArray[np.int16], float]: ...
    @staticmethod
    def trained(sample: Source, rows: int, k: int, options: Options, /) -> Cells | None: ...
    def probing(
        self, sample: Source, sizes: _Array, rows: int, k: int, options: Options, /
    ) -> tuple[int, tuple[float, float]] | None: ...
    def nearest(self, source: Source, width: int, options: Options, /) -> _Indices: ...
    def probed(self, keys: _Indices, threshold: float, /) -> _Indices: ...
    def search(
        self,
        source: Source,
        keys: _Indices,
        is_own: NDArray[np.uint8],
        probing: tuple[float, float],
        rows: int,
        k: int,
        options: Options,
        /,
    ) -> tuple[_Indices, _Floats]: ...

def mark_rows(source: Source, options: Options, /) -> _Array: ...
def join_samples(
    rows: int, columns: int, k: int, options: Options, /
) -> tuple[int, int, int] | None: ...
def affinity_k(rows: int, /) -> int: ...
def check_weights(weights: _Floats, rows: int, /) -> None: ...
def with_search(
    lists: Source, search: Callable[[_Indices, int], tuple[_Indices, _Floats]], /
) -> Source: ...
def may_be_hidden_by_rounding(
    lists: Source, vertices: _Indices, rows: Source, options: Options, /
) -> bool: ...
