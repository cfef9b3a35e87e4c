"""Short codes in place of a model's rows: each value as one of a few levels of its column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._search.assign import assign

_SAMPLE = 2000
_LEAST_AGREEMENT = 0.955  # of the sample: 96%, less about one standard error
_ROUNDS = 12
_BLOCK = 4096


def compacted(
    rows: NDArray[Any], labels: NDArray[Any], search: dict[str, Any]
) -> dict[str, Any] | None:
    """The shortest codes with which held-out rows keep their vote; None if 8 bits are too few."""
    order = np.random.default_rng(0).permutation(len(rows))
    held, rest = np.split(order, [min(_SAMPLE, len(rows) // 5)])
    votes = assign(rows[rest], labels[rest], rows[held], **search)
    for bits in (4, 8):
        levels = _levels(rows[order[:10_000]].astype(float), 2**bits)
        codes = np.empty(rows.shape, np.uint8)
        for column, own in enumerate(levels):
            codes[:, column] = np.searchsorted((own[1:] + own[:-1]) / 2, rows[:, column])
        if bits == 4:
            codes = np.pad(codes, ((0, 0), (0, rows.shape[1] % 2)))
            codes = (codes[:, ::2] << 4 | codes[:, 1::2]).astype(np.uint8)
        found = {"codes": codes, "levels": levels.astype(np.promote_types(rows.dtype, np.float32))}
        again = assign(expanded(**found)[rest], labels[rest], rows[held], **search)
        if np.count_nonzero(again == votes) >= _LEAST_AGREEMENT * len(held) > 0:
            return found
    return None


def _levels(sample: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """For each column, by Lloyd's steps from a spacing that is half even and half by rank."""
    found = []
    for values in np.sort(sample.T):
        shares = (np.arange(count) + 0.5) / count
        levels = (np.quantile(values, shares) + values[0] + shares * np.ptp(values)) / 2
        sums = np.append(0, values.cumsum())
        for _ in range(_ROUNDS):
            ends = np.r_[0, np.searchsorted(values, (levels[1:] + levels[:-1]) / 2), len(values)]
            levels = np.where(
                np.diff(ends) > 0, np.diff(sums[ends]) / np.maximum(np.diff(ends), 1), levels
            )
        found.append(levels)
    return np.array(found)


def expanded(codes: NDArray[np.uint8], levels: NDArray[Any]) -> NDArray[Any]:
    columns, count = levels.shape
    if codes.dtype != np.uint8 or codes.shape[1] != {16: -(-columns // 2), 256: columns}[count]:
        raise ValueError("the codes do not fit their levels")
    rows = np.empty((len(codes), columns), levels.dtype)
    for start in range(0, len(codes), _BLOCK):
        block = codes[start : start + _BLOCK]
        if count == 16:
            block = np.stack([block >> 4, block & 15], axis=2).reshape(len(block), -1)[:, :columns]
        rows[start : start + _BLOCK] = levels.take(block + count * np.arange(columns))
    return rows
