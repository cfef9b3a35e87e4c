"""The choice between the approximate search and the exact one."""

from typing import Any

from .._progress import Report
from ._cell_plan import plan_cells
from ._cell_search import search_cells
from ._chunks import ample_rows
from ._neighbors import DistributedNeighbors
from ._search import search
from ._tasks import Settings


def self_join(
    X: Any, k: int, settings: Settings, report: Report | None, waits: bool = True
) -> DistributedNeighbors:
    """Unless it `waits`, an exact search leaves its last stage to whatever needs the lists."""
    # Each chunk costs a task for each block, so small ones are combined.
    ample = ample_rows(X, k)
    combined = X.rechunk({0: ample}) if 4 * len(X) < ample * X.numblocks[0] else X
    if plan := plan_cells(combined, k, settings, report):
        found = search_cells(combined, plan, k, settings, report)
        found._chunks = X.chunks[0]
        return found
    return search(X, k, settings, report, waits)
