"""The columns that --with writes beside the label."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._cluster.auto import membership
from .._cluster.method import Fit, Method
from .._cluster.tables import summarize
from .._search.call import Labels
from .._search.targets import Targets
from ._dataset import Dataset
from ._output import Column, numerals, text_cells


class Details:
    """Describes each row's cluster. X is `data` after scaling, as it was clustered."""

    def __init__(self, data: Dataset, X: Any, fit: Fit, method: Method) -> None:
        self._data, self._X, self._fit = data, X, fit
        self._options = {
            name: getattr(method, name) for name in ("metric", "p", "n_jobs", "progress")
        }
        self._recall = getattr(method, "recall", None)

    def columns(self, names: list[str], shown: Dataset, Q: Any, labels: Labels) -> list[Column]:
        """The named columns for `shown`: the data if Q is None, else the file whose rows are Q."""
        of_rows = {
            "size": lambda: numerals(np.bincount(self._fit.labels + 1, minlength=2)[1:])[labels],
            "support": lambda: _decimals(np.append(self._fit.found["support"], 0))[labels],
            "representative": lambda: self._names()[labels],
            "distance": lambda: _decimals(self._distances(Q, labels)),
            "membership": lambda: _decimals(
                membership(self._X, labels, recall=self._recall, **self._options)
            ),
        }
        columns: list[Column] = []
        for name in dict.fromkeys(names):
            of_noise = "0" if name == "membership" else ""
            cells = np.where(labels < 0, of_noise, of_rows[name]())
            columns.append((name, shown.for_each_row(cells, "").tolist()))
        return columns

    @cached_property
    def _representatives(self) -> NDArray[Any]:
        """The centroid or medoid row of each label. A last entry lets -1 index it too."""
        found = self._fit.found.get("centroids")
        if found is None:
            found = summarize(self._X, self._fit.labels, **self._options)["medoid"]
        return np.append(found, 0)

    def _names(self) -> NDArray[np.object_]:
        rows = self._data.file_rows(self._representatives).tolist()
        has_ids = self._data.id_name is not None
        return np.array(
            text_cells([self._data.ids[row] if has_ids else str(row) for row in rows]), object
        )

    def _distances(self, Q: Any, labels: Labels) -> NDArray[np.float64]:
        targets = Targets(self._X, self._options["metric"], self._options["p"])
        queries = None if Q is None else targets.queries(Q)
        others = self._representatives[labels].astype(np.int32)
        return _core.paired_distances(
            targets.source, queries, others, targets.options(self._options["n_jobs"])
        )


def _decimals(values: NDArray[np.float64]) -> NDArray[np.object_]:
    return np.array([f"{value:.10g}" for value in values.tolist()], object)
