"""Graph bisection by METIS, for Chameleon."""

import os
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._extras import require

Bisector = Callable[[NDArray[Any], NDArray[Any], NDArray[Any], float], NDArray[np.uint8]]

# METIS keeps its random state in globals. A fork waits for the lock, so the child gets it free.
_one_at_a_time = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_one_at_a_time.acquire,
        after_in_parent=_one_at_a_time.release,
        after_in_child=_one_at_a_time.release,
    )


def metis_bisector() -> Bisector:
    pymetis = require("pymetis", "metis", "chameleon")

    def bisect(
        starts: NDArray[Any], indices: NDArray[Any], weights: NDArray[Any], least_share: float
    ) -> NDArray[np.uint8]:
        integers = pymetis.zero_copy_dtype()
        graph = pymetis.CSRAdjacency(starts.astype(integers), indices.astype(integers))
        excess = round(1000 * (1 - 2 * least_share))  # of the larger side over half, per mille
        tries = 4 if len(starts) < 10_000 else 1  # luck matters most in small graphs
        options = pymetis.Options(ufactor=excess, seed=0, ncuts=tries)
        with _one_at_a_time:
            _, sides = pymetis.part_graph(2, graph, eweights=weights, options=options)
        return np.asarray(sides).astype(np.uint8)

    return bisect
