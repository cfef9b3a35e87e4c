"""The columns that --with writes beside the label, and the table of --summary."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._cluster.auto import membership
from .._cluster.method import Fit, Method
from .._cluster.tables import summarize
from .._data.names import DETAILS
from .._explain.describe import describe
from .._search.call import Labels
from .._search.targets import Targets
from ._dataset import Column, Dataset
from ._writers import texts_of


def sizes_at(labels: Labels, fitted: Labels) -> NDArray[np.intp]:
    return np.bincount(fitted + 1, minlength=2)[1:][labels]


def names_at(labels: Labels, names: list[str]) -> NDArray[Any]:
    """A cluster that an update has opened has none."""
    found: NDArray[Any] = np.array([*names, ""], object).take(labels, mode="clip")
    return found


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
            "size": lambda: sizes_at(labels, self._fit.labels),
            "support": lambda: np.append(self._fit.found["support"], 0)[labels],
            "name": lambda: names_at(labels, self.names),
            "representative": lambda: self._representative_ids()[labels],
            "distance": lambda: self._distances(Q, labels),
            "membership": lambda: membership(self._X, labels, recall=self._recall, **self._options),
        }
        columns = []
        for name in dict.fromkeys(names):
            cells = np.ma.masked_where((labels < 0) & (name != "membership"), of_rows[name]())  # type: ignore[no-untyped-call]
            columns.append((DETAILS[name], shown.for_each_row(cells)))
        return columns

    def summary(self) -> list[Column]:
        """A row for each cluster, largest first."""
        sizes = np.bincount(self._fit.labels + 1)[1:]
        order = np.argsort(-sizes, kind="stable")
        columns: list[Column] = [("cluster", order), ("size", sizes[order])]
        if "support" in self._fit.found:
            columns.append(("support", self._fit.found["support"][order].round(3)))
        if self._described is not None:
            names, traits = (self._described[field][order] for field in ("name", "traits"))
            columns.append(("name", names))
            for at in range(max(map(len, traits), default=0)):
                columns.append((f"trait {at + 1}", ["".join(own[at : at + 1]) for own in traits]))
        return columns

    @property
    def names(self) -> list[str]:
        """Empty ones, if the file says nothing about its rows."""
        if self._described is None:
            return [""] * (self._fit.labels.max() + 1)
        return list(self._described["name"])

    @cached_property
    def _described(self) -> NDArray[np.void] | None:
        facts, n_jobs = self._data.facts, self._options["n_jobs"]
        return None if facts is None else describe(facts, self._fit.labels, n_jobs=n_jobs)

    @cached_property
    def _representatives(self) -> NDArray[Any]:
        """The centroid or medoid row of each label. A last entry lets -1 index it too."""
        found = self._fit.found.get("centroids")
        if found is None:
            found = summarize(self._X, self._fit.labels, **self._options)["medoid"]
        return np.append(found, 0)

    def _representative_ids(self) -> NDArray[Any]:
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
