"""Traits from one column of numbers or dates: high, low or mid values, flags and gaps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._table.mixed import Scale
from .._table.roles import is_flag
from .traits import LEAST_EFFECT, Clusters, Trait, excesses, number, one_hot

_NARROW = 0.4  # of the other rows' standard deviation


@dataclass
class Numbers:
    name: str
    values: NDArray[np.float64]
    unit: str = ""
    is_date: bool = False

    def __call__(self, clusters: Clusters) -> Iterator[Trait]:
        name, is_known = self.name, np.isfinite(self.values)
        values = np.where(is_known, self.values, np.nan)
        for one in excesses(one_hot(is_known.astype(np.int32), 2)[:, :1], clusters, 0.5, 2):
            yield Trait(
                one.cluster, one.strength, f"no {name}", f"{name} is missing: {one.figures}", name
            )
        if not self.is_date and is_flag(values[is_known]):
            answers = one_hot(np.nan_to_num(values, nan=2).astype(np.int32), 3)[:, :2]
            for one in excesses(answers, clusters, 0.3, 1.4):
                word = name if one.item else f"not {name}"
                yield Trait(one.cluster, one.strength, word, f"{word}: {one.figures}", name)
        elif scale := Scale.of(values):
            yield from self._levels(values, scale, clusters)

    def _levels(
        self, values: NDArray[np.float64], scale: Scale, clusters: Clusters
    ) -> Iterator[Trait]:
        # Scores as the mixed metric has them, so that no outlier makes a trait.
        scores = np.empty((len(values), 1), np.float32)
        scale.write(values, scores)
        effects, errors, narrowness = _compare(
            scores[:, 0].astype(float), ~np.isnan(values), clusters
        )
        is_off_centre = (abs(effects) >= LEAST_EFFECT) & (abs(errors) > clusters.least_errors(1))
        for cluster in np.flatnonzero(is_off_centre).tolist():
            own, effect = values[clusters.members[cluster]], effects[cluster]
            middle, usual, kind = float(np.nanmedian(own)), scale.centre, "median"
            if (middle - usual) * effect <= 0:  # as in a column of mostly one value
                middle, usual, kind = float(np.nanmean(own)), float(np.nanmean(values)), "mean"
            word = f"{'high' if effect > 0 else 'low'} {self.name}"
            if self.is_date:
                word = f"{self.name} {'later' if effect > 0 else 'earlier'}"
            text = "{}: {} {} against {} overall".format(word, kind, *self._shown(middle, usual))
            yield Trait(cluster, abs(effect), word, text, self.name)

        low, high = np.nanquantile(values, [0.25, 0.75])
        # The logarithm of a standard deviation has a standard error of 1 / sqrt(2 n).
        is_sure = narrowness * np.sqrt(2 * clusters.sizes) > 2 * clusters.least_errors(1)
        for cluster in np.flatnonzero(
            (narrowness > -np.log(_NARROW)) & is_sure & ~is_off_centre
        ).tolist():
            first, middle, last = np.nanquantile(values[clusters.members[cluster]], [0.1, 0.5, 0.9])
            if low < middle < high:
                text = "mid {}: mostly {} to {}".format(self.name, *self._shown(first, last))
                yield Trait(cluster, narrowness[cluster], f"mid {self.name}", text, self.name)

    def _shown(self, a: float, b: float) -> list[str]:
        """Finely enough to tell them apart."""
        if not self.is_date:
            return [number(value, abs(a - b)) + self.unit for value in (a, b)]
        kind = "M8[m]" if 0 < abs(a - b) < 1 else "M8[D]"
        return [str(np.datetime64(round(day * 1440), "m").astype(kind)) for day in (a, b)]


def _compare(
    scores: NDArray[np.float64], is_known: NDArray[np.bool_], clusters: Clusters
) -> list[NDArray[np.float64]]:
    """Each cluster with the rest: the difference of the means in standard deviations and in
    standard errors, and the logarithm of how many times narrower it is."""
    inside = np.array([clusters.sums(terms) for terms in (is_known, scores, scores**2)])
    outside = np.array([[is_known.sum()], [scores.sum()], [scores @ scores]]) - inside
    variance = scores[is_known].var()
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = inside[1] / inside[0] - outside[1] / outside[0]
        own, others = (
            np.maximum(side[2] / side[0] - (side[1] / side[0]) ** 2, variance / 100)
            for side in (inside, outside)
        )
        errors = difference / np.sqrt(variance * (1 / inside[0] + 1 / outside[0]))
        narrowness = np.where(inside[0] >= 10, np.log(others / own) / 2, 0)
        return [difference / np.sqrt((own + others) / 2), errors, narrowness]
