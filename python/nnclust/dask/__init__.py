"""Exact search and Jarvis-Patrick on a Dask array, with the answers of the local functions.

Work runs on the current ``distributed.Client``, or on Dask's local scheduler if there is none.
"""

from typing import TYPE_CHECKING

from .._extras import require

if not TYPE_CHECKING:
    require("dask.array", "dask", "nnclust.dask")

from ._functions import jarvis_patrick, knn
from ._neighbors import DistributedNeighbors

__all__ = ["DistributedNeighbors", "jarvis_patrick", "knn"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise AttributeError(
            f"nnclust.dask has no {name!r}, only knn and jarvis_patrick; most local functions "
            "take the lists that nnclust.dask.knn(X).compute() gives"
        )
