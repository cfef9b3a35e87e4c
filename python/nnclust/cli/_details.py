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
from ._dataset import Column, Dataset
from ._writers import texts_of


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
            "size": lambda: np.bincount(self._fit.labels + 1, minlength=2)[1:][labels],
            "support": lambda: np.append(self._fit.found["support"], 0)[labels],
            "representative": lambda: self._names()[labels],
            "distance": lambda: self._distances(Q, labels),
            "membership": lambda: membership(self._X, labels, recall=self._recall, **self._options),
        }
        columns = []
        for name in dict.fromkeys(names):
            cells = np.ma.masked_where((labels < 0) & (name != "membership"), of_rows[name]())  # type: ignore[no-untyped-call]
            columns.append((name, shown.for_each_row(cells)))
        return columns

    @cached_property
    def _representatives(self) -> NDArray[Any]:
        """The centroid or medoid row of each label. A last entry lets -1 index it too."""
        found = self._fit.found.get("centroids")
        if found is None:
            found = summarize(self._X, self._fit.labels, **self._options)["medoid"]
        return np.append(found, 0)

    def _names(self) -> NDArray[Any]:
        rows = self._data.file_rows(self._representatives)
        return (
            rows if self._data.id_name is None else np.array(texts_of(self._data.ids), object)[rows]
        )

    def _distances(self, Q: Any, labels: Labels) -> NDArray[np.float64]:
        targets = Targets(self._X, self._options["metric"], self._options["p"])
        queries = None if Q is None else targets.queries(Q)
        others = self._representatives[labels].astype(np.int32)
        return _core.paired_distances(
            targets.source, queries, others, targets.options(self._options["n_jobs"])
        )
