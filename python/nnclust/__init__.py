"""Exact, fast clustering by shared nearest neighbours."""

from ._clustering import fixed_diameter, jarvis_patrick, snn_density
from ._graph import snn_graph
from ._headers import get_cmake_dir, get_include
from ._hierarchy import Hierarchy, snn_hierarchy
from ._knn import knn
from ._neighbors import Neighbors
from ._packed_bits import PackedBits
from ._tables import summarize, sweep

__version__ = "0.1.0"

__all__ = [
    "Hierarchy",
    "Neighbors",
    "PackedBits",
    "fixed_diameter",
    "get_cmake_dir",
    "get_include",
    "jarvis_patrick",
    "knn",
    "snn_density",
    "snn_graph",
    "snn_hierarchy",
    "summarize",
    "sweep",
]
