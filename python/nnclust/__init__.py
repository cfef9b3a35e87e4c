"""Fast clustering by shared nearest neighbours."""

import importlib
from typing import TYPE_CHECKING

from ._chem.molecules import Molecules, read_molecules
from ._chem.split import folds, split
from ._cluster.auto import auto_cluster, auto_levels, membership
from ._cluster.butina import butina
from ._cluster.chameleon import chameleon
from ._cluster.dbscan import dbscan
from ._cluster.fixed_diameter import fixed_diameter
from ._cluster.hierarchy import Hierarchy, snn_hierarchy
from ._cluster.jarvis_patrick import jarvis_patrick
from ._cluster.leiden import leiden, leiden_graph
from ._cluster.maxmin import maxmin
from ._cluster.models import MODELS as _MODELS
from ._cluster.snn_density import snn_density
from ._cluster.tables import summarize, sweep
from ._data.packed_bits import PackedBits
from ._errors import InputError
from ._explain.describe import describe
from ._explain.layout import layout
from ._headers import get_cmake_dir, get_include
from ._report.report import report
from ._search.assign import assign
from ._search.index import Index
from ._search.knn import knn
from ._search.neighbors import Neighbors
from ._search.radius import radius_neighbors
from ._search.snn_graph import snn_graph
from ._store import old_pickles as _old_pickles
from ._store.models import load, save

if TYPE_CHECKING:
    from . import dask as dask
    from . import plot as plot
    from ._cluster.estimators import DBSCAN as DBSCAN
    from ._cluster.estimators import AutoCluster as AutoCluster
    from ._cluster.estimators import Butina as Butina
    from ._cluster.estimators import Chameleon as Chameleon
    from ._cluster.estimators import FixedDiameter as FixedDiameter
    from ._cluster.estimators import JarvisPatrick as JarvisPatrick
    from ._cluster.estimators import Leiden as Leiden
    from ._cluster.estimators import SNNDensity as SNNDensity
    from ._search.transformer import KNeighborsTransformer as KNeighborsTransformer

__version__ = "0.2.0"

_old_pickles.register()

# What needs an extra is left out, so that `from nnclust import *` works without it.
__all__ = [
    "Hierarchy",
    "Index",
    "InputError",
    "Molecules",
    "Neighbors",
    "PackedBits",
    "assign",
    "auto_cluster",
    "auto_levels",
    "butina",
    "chameleon",
    "dbscan",
    "describe",
    "fixed_diameter",
    "folds",
    "get_cmake_dir",
    "get_include",
    "jarvis_patrick",
    "knn",
    "layout",
    "leiden",
    "leiden_graph",
    "load",
    "maxmin",
    "membership",
    "radius_neighbors",
    "read_molecules",
    "report",
    "save",
    "snn_density",
    "snn_graph",
    "snn_hierarchy",
    "split",
    "summarize",
    "sweep",
]


def __getattr__(name: str) -> object:
    if name in _MODELS:
        return getattr(importlib.import_module("._cluster.estimators", __name__), name)
    if name == "KNeighborsTransformer":
        return getattr(importlib.import_module("._search.transformer", __name__), name)
    if name in ("dask", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODELS, "KNeighborsTransformer"})
