"""Clusters of a bounded diameter."""

from dataclasses import dataclass
from typing import Any, Unpack

from .. import _core
from .._options import DistanceKeywords, shows_options
from .._parameters import Seed, real, seed_or_none
from .._search.call import Labels, prepared
from .method import Fit, Method, Rule


@dataclass(eq=False, repr=False)
class FixedDiameterMethod(Method):
    diameter: float = 2.0
    random_state: Seed = None

    _works_by_distance = True

    def _fit(self, X: Any) -> Fit:
        diameter, seed = real("diameter", self.diameter), seed_or_none(self.random_state)
        with prepared(X, self, diameter) as (source, options):
            labels = _core.fixed_diameter(source, diameter, seed, options)
        return Fit(labels, Rule("FixedDiameterPredictor", diameter), {})


@shows_options(FixedDiameterMethod)
def fixed_diameter(
    X: Any, diameter: float, random_state: Seed = None, **options: Unpack[DistanceKeywords]
) -> Labels:
    """Cluster so that no two members are more than `diameter` apart.

    Each row in turn joins the cluster whose farthest member is nearest, if that is within
    `diameter`, and otherwise starts a new one; so the result depends on the order of the rows.
    Copies stay together.
    `random_state` visits them in a seeded random order. See `knn` for the other parameters;
    `X` must give any pair's distance, which `Neighbors` do not.
    """
    return FixedDiameterMethod(diameter, random_state, **options)._fit(X).labels
