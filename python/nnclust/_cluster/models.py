"""A fitted method, which labels and takes in new rows.

The command line uses these as they are, since scikit-learn takes longer to import than most
commands take to run. `estimators` adds it.
"""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._data.joining import joined, row_count
from .._search.call import Labels, metric_name
from .._search.reading import Input
from .._search.targets import Targets
from .auto import AutoClusterMethod, membership
from .butina import ButinaMethod
from .chameleon import ChameleonMethod
from .dbscan import DBSCANMethod
from .fixed_diameter import FixedDiameterMethod
from .jarvis_patrick import JarvisPatrickMethod
from .leiden import LeidenMethod
from .method import Fit, Method
from .numbering import number_by_overlap, with_borders_kept
from .predictor import Predictor
from .snn_density import SNNDensityMethod
from .updates import extend_butina, extend_by_vote


class Model(Method):
    labels_: Labels
    _predictor: Predictor

    def predict(self, X: Any) -> Labels:
        """Label new rows without changing the fitted clusters; -1 for a row that joins none.

        A row that equals a fitted row gets its label. After a fit on distances, X holds each new
        row's distances to the fitted ones; after one on `Neighbors`, it is lists of queries.
        """
        fitted = self._fitted()
        X = self._read_queries(X, fitted.targets)
        return fitted.lasting(fitted.predict(X, self.n_jobs, self.progress))

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Each new row's `membership` of the cluster that its neighbours vote for, from 0 to 1.

        A row unlike the fitted ones scores near 0.
        """
        fitted = self._fitted()
        X = self._read_queries(X, fitted.targets)
        return fitted.memberships(X, self.n_jobs, self.progress)

    def update(self, X: Any) -> Self:
        """Take in new rows. ``labels_`` is then for the earlier rows, followed by these.

        A cluster keeps its number while it lasts, and no number is used twice. ``changes_`` says
        what became of each: ``cluster``, ``previous``, ``change`` and ``size``.
        """
        fitted = self._fitted()
        targets = fitted.targets
        if fitted.is_compact or targets.is_numbered:
            cause = "is compact" if fitted.is_compact else "was fitted on distances or lists"
            raise ValueError(f"this model {cause}, so it lacks the rows that an update needs")
        Q = targets.as_rows(self._read_queries(X, targets))
        data = Input(joined(targets.rows, Q), targets.metric, targets.encoding, fitted.is_segmented)
        weights = (
            fitted.weights
            if fitted.weights is None
            else np.append(fitted.weights, np.ones(row_count(Q)))
        )
        extended = self._extend(fitted, Q)
        fit = extended or self._fit_anew(data, *[weights] * (weights is not None))

        unused = max(fitted.unused, int(self.labels_.max()) + 1)
        numbers, changes = number_by_overlap(self.labels_, fit.labels, unused)
        state = fitted.state() | {
            "weights": weights,
            "test": fit.test,
            "numbers": numbers,
            "unused": max(unused, int(numbers.max(initial=0)) + 1),
            "added": fitted.added + row_count(Q) if extended else 0,
        }
        self._predictor = Predictor.restored(
            targets.with_rows(data.rows), fit.labels, fit.rule, state
        )
        self.labels_, self.changes_ = self._predictor.lasting(fit.labels), changes
        for name in ("levels_", "tree_", "probabilities_"):
            self.__dict__.pop(name, None)
        for name, value in fit.found.items():
            if name == "support":  # by number, where a cluster that is gone has 0
                value = np.bincount(numbers + 1, value, self._predictor.unused + 1)[1:]
            setattr(self, f"{name}_", value)
        return self

    def _extend(self, fitted: Predictor, Q: Any) -> Fit | None:
        """From the clusters that it has; None to cluster all rows anew."""
        return None

    def _fit_anew(self, data: Input, *arguments: Any) -> Fit:
        return self._fit(data, *arguments)

    def _fitted(self) -> Predictor:
        return self._predictor

    def _read_queries(self, Q: Any, fitted: Targets) -> Any:
        return Q

    def _keep(self, data: Input, fit: Fit, predictor: Predictor) -> Self:
        self._predictor, self.labels_ = predictor, fit.labels
        self.metric_ = data.metric if callable(data.metric) else metric_name(data.metric)
        if data.encoding and data.encoding.is_mixed:
            self.metric_ = "mixed"
        for name in ("changes_", "probabilities_", "names_", "matrix_", "pca_"):
            self.__dict__.pop(name, None)
        for name, value in fit.found.items():
            setattr(self, f"{name}_", value)
        return self


class _VotingModel(Model):
    support_: NDArray[np.float64]

    def _extend(self, fitted: Predictor, Q: Any) -> Fit | None:
        # More rows show finer clusters, which only a search of them all can find.
        has_grown = 2 * (fitted.added + row_count(Q)) > len(fitted.labels) - fitted.added
        if has_grown or not hasattr(self, "support_"):  # as in a pickle from release 0.1
            return None
        support = (
            self.support_ if fitted.numbers is None else np.append(self.support_, 0)[fitted.numbers]
        )
        assert isinstance(self, AutoClusterMethod | LeidenMethod)
        return extend_by_vote(self, fitted, Q, support)

    def _fit_anew(self, data: Input, *arguments: Any) -> Fit:
        fit = self._fit(data, *arguments)
        found = {"support": fit.found["support"]}
        return Fit(with_borders_kept(self.labels_, fit.labels), fit.rule, found)


class AutoClusterModel(AutoClusterMethod, _VotingModel):
    def _fit(
        self, X: Any, sample_weight: ArrayLike | None = None, wants_levels: bool = True
    ) -> Fit:
        return super()._fit(X, sample_weight, wants_levels)

    @cached_property
    def probabilities_(self) -> NDArray[np.float64]:
        """Segments and updates search only some of the rows, so this waits until it is needed."""
        targets = self._predictor.targets
        return membership(
            targets.rows,
            self.labels_,
            metric=targets.metric,
            p=targets.p,
            recall=self.recall,
            n_jobs=self.n_jobs,
        )


class ButinaModel(ButinaMethod, Model):
    centroids_: Labels

    def _extend(self, fitted: Predictor, Q: Any) -> Fit | None:
        return extend_butina(self, fitted, Q, self.centroids_)


class ChameleonModel(ChameleonMethod, Model): ...


class DBSCANModel(DBSCANMethod, Model): ...


class FixedDiameterModel(FixedDiameterMethod, Model): ...


class JarvisPatrickModel(JarvisPatrickMethod, Model): ...


class LeidenModel(LeidenMethod, _VotingModel): ...


class SNNDensityModel(SNNDensityMethod, Model): ...


MODELS: dict[str, type[Model]] = {
    "AutoCluster": AutoClusterModel,
    "Butina": ButinaModel,
    "Chameleon": ChameleonModel,
    "DBSCAN": DBSCANModel,
    "FixedDiameter": FixedDiameterModel,
    "JarvisPatrick": JarvisPatrickModel,
    "Leiden": LeidenModel,
    "SNNDensity": SNNDensityModel,
}
"""By the name of the estimator."""
