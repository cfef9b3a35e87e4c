"""The most even folds, by trying them all."""

from itertools import product


def least_spread(sizes, n_folds):
    """Between the largest fold and the smallest."""
    totals = (
        [
            sum(size for size, own in zip(sizes, folds, strict=True) if own == f)
            for f in range(n_folds)
        ]
        for folds in product(range(n_folds), repeat=len(sizes))
    )
    return min(max(one) - min(one) for one in totals)
