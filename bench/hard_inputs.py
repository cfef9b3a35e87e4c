"""Inputs on which a screen in low precision can tell few candidates apart."""

import numpy as np
from scipy import sparse


def timestamps(rng):
    return np.c_[rng.standard_normal((40_000, 2)), rng.uniform(1.7e9, 1.71e9, 40_000)]


def uneven_norms(rng):
    return rng.standard_normal((5000, 768)) * np.exp(2 * rng.standard_normal((5000, 1)))


def coded_column(rng):
    return np.c_[1000 * rng.integers(0, 40, 5000), rng.standard_normal((5000, 767))]


def categories(rng, rows, counts):
    return np.hstack([np.eye(count)[rng.integers(0, count, rows)] for count in counts])


def one_hot(rng):
    return categories(rng, 5000, [256] * 3)


def years(rng):
    columns = categories(rng, 6000, [50, 200, 12, 30]), rng.integers(1990, 2025, (6000, 1))
    return sparse.csr_array(np.hstack(columns))


def normal(rng):
    return rng.standard_normal((60_000, 32))


def long_rows(rng):
    return rng.standard_normal((500, 50_000))


def huge_column(rng):
    return rng.standard_normal((30_000, 4)) + np.array([1e8, 0, 0, 0])


def five_terms(rng):
    rows, columns = 100_000, 50_000
    entries = rng.random(5 * rows), rng.integers(0, columns, 5 * rows), 5 * np.arange(rows + 1)
    return sparse.csr_array(entries, shape=(rows, columns))


def pole(rng):
    latitudes = np.where(rng.random(200_000) < 0.1, 90, rng.uniform(-60, 60, 200_000))
    return np.c_[latitudes, rng.uniform(-180, 180, 200_000)]


def round_blobs(rng):
    centres = rng.uniform(0, 40, (10, 2))
    return centres[rng.integers(0, 10, 300_000)] + rng.standard_normal((300_000, 2))


def ring(rng):
    angles = rng.uniform(0, 2 * np.pi, 200_000)
    return np.c_[np.cos(angles), np.sin(angles)]


def even_ring(_):
    angles = np.linspace(0, 2 * np.pi, 200_000, endpoint=False)
    return np.c_[np.cos(angles), np.sin(angles)]


def small_even_ring(rng):
    return even_ring(rng)[::10]


MAKERS = {
    make.__name__: make
    for make in (
        *(timestamps, uneven_norms, coded_column, one_hot, years, normal),
        *(long_rows, huge_column, five_terms, pole, round_blobs, ring),
        *(even_ring, small_even_ring),
    )
}
