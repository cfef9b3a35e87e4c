"""What every task is given, and how tasks are run."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import cycle, repeat
from typing import Any

import numpy as np
from dask.base import annotate, compute, get_scheduler, persist
from dask.delayed import delayed
from dask.system import CPU_COUNT
from numpy.typing import NDArray

from .. import _core
from .._data.inputs import data_source
from .._data.packed_bits import PackedBits
from .._errors import InputError
from .._options import ListOptions, Recall
from .._progress import Report
from .._search.call import core_options, metric_name
from .._search.graph import Indices as Indices
from .._search.reading import is_mixed


@dataclass(frozen=True)
class Settings:
    """The common options, in a form that can travel to a worker."""

    metric: str
    p: float | None
    max_distance: float | None
    duplicates: str
    n_jobs: int | None
    recall: Recall
    method: str = "auto"
    is_packed: bool = False

    @classmethod
    def checked(
        cls, metric: Any, given: ListOptions, duplicates: str, method: str = "auto"
    ) -> Settings:
        if is_mixed(metric):
            raise InputError(
                "nnclust.dask has no metric 'mixed'; scale the columns first", option="metric"
            )
        name = "precomputed" if callable(metric) else metric_name(metric)
        if name == "precomputed":
            raise ValueError(
                "nnclust.dask needs the rows and a named metric, not distances or a function"
            )
        own = cls(name, given.p, given.max_distance, duplicates, given.n_jobs, given.recall, method)
        limit = _core.resolve_max_distance(own._options(own.n_jobs, own.recall, duplicates))
        return own if given.max_distance is None else replace(own, max_distance=limit)

    def without_limit(self) -> Settings:
        return replace(self, max_distance=None)

    def options(self) -> _core.Options:
        """For a task's exact search. Dask spreads the tasks over its threads."""
        return self._options(max(self.n_jobs or 1, 1), None)

    def approximate(self) -> _core.Options:
        return self._options(max(self.n_jobs or 1, 1), self.recall)

    def options_here(self) -> _core.Options:
        """For the steps that run in the caller's process."""
        return self._options(self.n_jobs, self.recall)

    def _options(
        self, n_jobs: int | None, recall: Recall, duplicates: str = "keep"
    ) -> _core.Options:
        """Copies are merged before the search, so tasks keep whatever they are given."""
        return core_options(
            self.metric,
            self.p,
            n_jobs,
            max_distance=self.max_distance,
            duplicates=duplicates,
            method=self.method,
            recall=recall,
        )

    def source(self, rows: NDArray[Any]) -> _core.Source:
        return data_source(PackedBits(rows) if self.is_packed else rows, self.metric)

    def sort(self, rows: NDArray[Any]) -> tuple[Indices, NDArray[np.bool_]]:
        """The stable lexicographic order, and which rows in it repeat the one before."""
        cheapest = replace(self, metric="tanimoto" if self.is_packed else "euclidean", p=None)
        order, repeats = _core.sort_rows(cheapest.source(rows), cheapest.options())
        return order, repeats.view(bool)


def task(function: Any, outputs: int | None = None) -> Any:
    return delayed(function, pure=False, nout=outputs, traverse=False)


def _workers() -> dict[str, Any] | None:
    """By address; None under Dask's local scheduler."""
    client: Any = getattr(get_scheduler(), "__self__", None)
    return client.scheduler_info(n_workers=-1)["workers"] if hasattr(client, "nthreads") else None


def worker_resources() -> tuple[int, float]:
    """The threads of all workers, and the least memory that one of those threads has."""
    if (workers := _workers()) is None:
        return CPU_COUNT, math.inf
    shares = [(own["memory_limit"] or math.inf) / own["nthreads"] for own in workers.values()]
    return sum(own["nthreads"] for own in workers.values()), min(shares, default=math.inf)


def placements() -> Iterator[AbstractContextManager[Any]]:
    """Contexts whose tasks prefer each worker thread in turn.

    Dask would put a short task where its inputs are, and the long ones that follow it there too.
    """
    workers = _workers() or {}
    turns = sorted(
        (thread, address) for address, own in workers.items() for thread in range(own["nthreads"])
    )
    for _, address in cycle(turns):
        yield annotate(workers=[address], allow_other_workers=True)
    yield from repeat(nullcontext())  # there are no workers


def settle(
    kept: list[Any], fetched: list[Any], stage: str, report: Report | None
) -> tuple[list[Any], list[Any]]:
    """Run a stage. The results in `kept` stay on the workers; those in `fetched` come back."""
    if report:
        report(stage, 0.0)
    if kept or report:
        results = persist(*kept, *fetched, optimize_graph=False)
        kept, fetched = list(results[: len(kept)]), list(results[len(kept) :])
    values: list[Any] = []
    step = -(-len(fetched) // 20) if report else len(fetched)
    while len(values) < len(fetched):
        values += compute(*fetched[len(values) : len(values) + step], optimize_graph=False)
        if report:
            report(stage, len(values) / len(fetched))
    return kept, values


def one_by_one(results: list[Any]) -> Iterator[Any]:
    """Fetch what a stage has kept, for a caller that copies each and so must not hold them all."""
    for result in results:
        yield compute(result, optimize_graph=False)[0]
