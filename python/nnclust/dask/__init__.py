"""Search and clustering on a Dask array or a Parquet folder, by the steps of the local functions.

Work runs on the current ``distributed.Client``, or on Dask's local scheduler if there is none.
"""

from typing import TYPE_CHECKING

from .._extras import require

if not TYPE_CHECKING:
    require("dask.array", "dask", "nnclust.dask")

from ._clustering import auto_cluster, leiden
from ._functions import jarvis_patrick, knn
from ._neighbors import DistributedNeighbors

__all__ = ["DistributedNeighbors", "auto_cluster", "jarvis_patrick", "knn", "leiden"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise AttributeError(
            f"nnclust.dask has no {name!r}, only auto_cluster, leiden, jarvis_patrick and knn; "
            "most local functions take the lists that nnclust.dask.knn(X).compute() gives"
        )
