"""Pictures. Each function draws on an ``Axes``, a new one by default, and returns it."""

from typing import TYPE_CHECKING

from .._extras import require

if not TYPE_CHECKING:
    require("matplotlib", "plot", "nnclust.plot")

from ._dendrogram import dendrogram
from ._levels import levels
from ._points import clusters, graph
from ._similarity import similarity
from ._sweep import sweep

__all__ = ["clusters", "dendrogram", "graph", "levels", "similarity", "sweep"]
