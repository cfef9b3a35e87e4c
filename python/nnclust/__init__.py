"""Fast clustering by shared nearest neighbours."""

import importlib
from typing import TYPE_CHECKING

from ._assign import assign
from ._auto import auto_cluster, auto_levels, membership
from ._clustering import chameleon, fixed_diameter, jarvis_patrick, snn_density
from ._graph import snn_graph
from ._headers import get_cmake_dir, get_include
from ._hierarchy import Hierarchy, snn_hierarchy
from ._index import Index
from ._knn import knn
from ._leiden import leiden, leiden_graph
from ._molecules import Molecules, read_molecules
from ._neighbors import Neighbors
from ._packed_bits import PackedBits
from ._radius import butina, dbscan, maxmin, radius_neighbors
from ._split import split
from ._tables import summarize, sweep

if TYPE_CHECKING:
    from . import dask as dask
    from . import plot as plot
    from ._estimators import DBSCAN as DBSCAN
    from ._estimators import AutoCluster as AutoCluster
    from ._estimators import Butina as Butina
    from ._estimators import Chameleon as Chameleon
    from ._estimators import FixedDiameter as FixedDiameter
    from ._estimators import JarvisPatrick as JarvisPatrick
    from ._estimators import Leiden as Leiden
    from ._estimators import SNNDensity as SNNDensity
    from ._transformer import KNeighborsTransformer as KNeighborsTransformer

__version__ = "0.1.0"

# What needs an extra is left out, so that `from nnclust import *` works without it.
__all__ = [
    "Hierarchy",
    "Index",
    "Molecules",
    "Neighbors",
    "PackedBits",
    "assign",
    "auto_cluster",
    "auto_levels",
    "butina",
    "chameleon",
    "dbscan",
    "fixed_diameter",
    "get_cmake_dir",
    "get_include",
    "jarvis_patrick",
    "knn",
    "leiden",
    "leiden_graph",
    "maxmin",
    "membership",
    "radius_neighbors",
    "read_molecules",
    "snn_density",
    "snn_graph",
    "snn_hierarchy",
    "split",
    "summarize",
    "sweep",
]

_ESTIMATORS = (
    "AutoCluster",
    "Butina",
    "DBSCAN",
    "Chameleon",
    "FixedDiameter",
    "JarvisPatrick",
    "Leiden",
    "SNNDensity",
)


def __getattr__(name: str) -> object:
    if name in _ESTIMATORS:
        return getattr(importlib.import_module("._estimators", __name__), name)
    if name == "KNeighborsTransformer":
        return getattr(importlib.import_module("._transformer", __name__), name)
    if name in ("dask", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_ESTIMATORS, "KNeighborsTransformer"})
