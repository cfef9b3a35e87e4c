"""The mixed metric: Euclidean distance between rows that are encoded as here."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .arrow import to_numpy
from .columns import Column
from .roles import MOST_CATEGORIES
from .text import GAPS

_NORMAL_DEVIATION = 1.2815515655446004  # four fifths of normal values lie within this of the mean
_REACH = 4.0  # in deviations: no value is encoded as farther from the median
_BLOCK_CELLS = 2**18  # a block of rows that stays in the cache while its columns are written


@dataclass
class Scale:
    """A column of numbers or dates, in robust deviations from its median. A gap is the median."""

    centre: float
    deviation: float
    is_squashed: bool = True

    width = 1

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Scale | None:
        """None if they are all alike. Those at the median do not count towards the deviation, so a
        rare flag or a rare amount is no farther out than a common one."""
        values = np.sort(values)
        values = values[: np.searchsorted(values, np.nan)]
        if not len(values) or values[0] == values[-1]:
            return None
        centre = values[(len(values) - 1) // 2] / 2 + values[len(values) // 2] / 2
        offsets = np.abs(values[values != centre] - centre)
        rank = (4 * len(offsets) - 1) // 5
        return cls(float(centre), float(np.partition(offsets, rank)[rank] / _NORMAL_DEVIATION))

    def write(self, values: NDArray[np.float64], out: NDArray[np.float32]) -> None:
        with np.errstate(over="ignore"):
            scores = ((values - self.centre) / self.deviation).clip(-1e30, 1e30)
        scores[np.isnan(scores)] = 0
        out[:, 0] = scores / np.sqrt(1 + (scores / _REACH) ** 2) if self.is_squashed else scores


@dataclass
class Categories:
    """A column for each category, so that any two are the root of 2 apart, as two normal values
    typically are. A gap is their average, and a rare or unseen category is none of them."""

    texts: list[str]
    shares: list[float] = field(repr=False)

    @classmethod
    def of(cls, column: Column) -> Categories:
        levels = column.levels
        is_level = levels.are_not(GAPS) & (levels.counts > 0)
        table = pa.table({"text": levels.texts, "count": levels.counts}).filter(is_level)
        kept = table.sort_by([("count", "descending"), ("text", "ascending")])[:MOST_CATEGORIES]
        shares = to_numpy(kept["count"]) / max(levels.counts[is_level].sum(), 1)
        return cls(kept["text"].to_pylist(), shares.tolist())

    @property
    def width(self) -> int:
        return len(self.texts)

    def codes(self, column: Column) -> NDArray[np.int8]:
        """The place of each row's category; one past the last for others, and two for a gap."""
        levels = column.levels
        places = pc.index_in(levels.texts, pa.array(self.texts, levels.texts.type))
        places = to_numpy(pc.fill_null(places, self.width))
        return np.where(levels.are_not(GAPS), places, self.width + 1).astype(np.int8)[levels.codes]

    def write(self, codes: NDArray[np.int8], out: NDArray[np.float32]) -> None:
        options = np.eye(self.width + 2, self.width, dtype=np.float32)
        options[-1] = self.shares
        out[:] = options.take(codes, axis=0)


def encode(
    parts: list[tuple[Scale | Categories, NDArray[Any]]], threads: int
) -> NDArray[np.float32]:
    """From each column's encoder and its values or codes."""
    ends = np.cumsum([encoder.width for encoder, _ in parts])
    rows = np.empty((len(parts[0][1]), ends[-1]), np.float32)
    step = max(_BLOCK_CELLS // rows.shape[1], 4096)

    def write(start: int) -> None:
        block = slice(start, start + step)
        for (encoder, values), end in zip(parts, ends, strict=True):
            encoder.write(values[block], rows[block, end - encoder.width : end])

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(write, range(0, len(rows), step)))
    return rows
