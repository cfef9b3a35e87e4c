"""What sets a cluster apart, whatever kind of data shows it."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_TRAITS = 16  # that one source offers for one cluster
LEAST_EFFECT = 0.5  # in standard deviations: a "medium" one, by Cohen's convention


class Trait(NamedTuple):
    cluster: int
    strength: float  # about a difference in standard deviations
    word: str  # for a name
    text: str  # with its figures; either may be empty
    column: str = ""  # that it comes from


class Clusters:
    """Labels from 0, with -1 for rows that are in no cluster but count among the rest."""

    def __init__(self, labels: NDArray[np.int32], count: int) -> None:
        self.labels, self.count = labels, count
        self.sizes = np.bincount(labels + 1, minlength=count + 1)[1:]

    @cached_property
    def members(self) -> list[NDArray[np.intp]]:
        order = np.argsort(self.labels, kind="stable")
        return np.split(order, len(order) - self.sizes.sum() + self.sizes.cumsum() - self.sizes)[1:]

    def sums(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(self.labels + 1, values, self.count + 1)[1:].astype(float)

    def least_errors(self, candidates: int) -> float:
        """In standard errors: what chance seldom gives the best of so many candidates."""
        return 1 + math.sqrt(2 * math.log(max(candidates, 2) * max(self.count, 2)))


type Describer = Callable[[Clusters], Iterator[Trait]]


class Excess(NamedTuple):
    cluster: int
    item: int
    strength: float
    share: float
    share_elsewhere: float

    @property
    def figures(self) -> str:
        return f"{percent(self.share)} against {percent(self.share_elsewhere)}"


def one_hot(codes: NDArray[np.integer], count: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (len(codes), count))


def excesses(
    has_item: Any,
    clusters: Clusters,
    least_share: float,
    least_ratio: float,
    weights: Any = None,
    is_tested: bool = True,
) -> Iterator[Excess]:
    """The items, such as words, that far more of a cluster's rows have than of the others.

    `has_item` is a sparse matrix of ones, with a row for each row. A sample's have `weights`.
    """
    from scipy.sparse import csr_array

    rows = np.flatnonzero(clusters.labels >= 0)
    shape = clusters.count, len(clusters.labels)
    counts = (
        csr_array((np.ones(len(rows)), (clusters.labels[rows], rows)), shape) @ has_item
    ).tocoo()
    weights = np.ones(shape[1]) if weights is None else weights
    size, own_weight = clusters.sizes[counts.row], clusters.sums(weights)[counts.row]
    share, total = counts.data / size, (weights @ has_item)[counts.col]
    others = np.maximum(weights.sum() - own_weight, 1e-9)
    elsewhere = np.maximum(total - share * own_weight, 0) / others
    # The G-test, against a share elsewhere that is never quite 0.
    expected = (elsewhere * others + 0.5) / (others + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = share * np.log(share / expected)
        loss = np.nan_to_num((1 - share) * np.log((1 - share) / (1 - expected)))
    is_real = (
        2 * (gain + loss) / (1 / size + 1 / others)
        > clusters.least_errors(has_item.shape[1]) ** 2 / 2
    )
    kept = np.flatnonzero(
        (is_real | (not is_tested))
        & (share >= least_share)
        & (share >= least_ratio * elsewhere)
        & (counts.data > 1)
    )
    strength = share * np.log(
        share / (expected + share / 100)
    )  # being 100 times as common is enough
    kept = kept[np.lexsort((counts.col[kept], -strength[kept], counts.row[kept]))]
    places = np.arange(len(kept)) - np.searchsorted(counts.row[kept], counts.row[kept])
    kept = kept[places < MOST_TRAITS]
    columns = counts.row, counts.col, np.sqrt(2 * abs(strength)), share, elsewhere
    return map(Excess, *(column[kept].tolist() for column in columns), strict=True)


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0095 or share == 0 else "under 1%"


def number(value: float, step: float = math.inf) -> str:
    """Three digits, or as many as show a difference of `step`."""
    if not value:
        return "0"
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.3g}"
    unit = min(abs(value) / 100, step or math.inf)
    text = f"{value:{',' if abs(value) >= 1e4 else ''}.{max(-math.floor(math.log10(unit)), 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
