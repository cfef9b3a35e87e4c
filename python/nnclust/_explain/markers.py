"""Traits from a wide matrix, such as cells by genes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._data.arrays import as_floats, as_numbers, is_sparse, rebuilt, require_2d
from .._search.call import core_options
from .traits import LEAST_EFFECT, MOST_TRAITS, Clusters, Trait, number, percent

_MOST_COLUMNS = 10_000_000


def markers(
    X: Any, names: Sequence[str], n_jobs: int | None, clusters: Clusters
) -> Iterator[Trait]:
    require_2d(X.shape, "the table")
    if not 0 < X.shape[1] <= _MOST_COLUMNS:
        raise ValueError(f"the table has {X.shape[1]:,} columns; give from 1 to {_MOST_COLUMNS:,}")
    own = clusters.labels, clusters.count, MOST_TRAITS, core_options(n_jobs=n_jobs)
    if is_sparse(X):
        rows = rebuilt(X).tocsr()
        starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
        found = _core.sparse_markers(starts, columns, as_floats(rows.data), X.shape[1], *own)
    else:
        found = _core.dense_markers(np.ascontiguousarray(as_floats(as_numbers(X))), *own)
    # Counts are skewed, so chance takes their means farther than normal ones: as of more columns.
    is_real = abs(found["errors"]) > clusters.least_errors(30 * X.shape[1])
    found = found[is_real & (abs(found["effect"]) >= LEAST_EFFECT)]
    for cluster, column, effect, _, mean, elsewhere, share, share_elsewhere in found.tolist():
        name = str(names[column]) if len(names) else f"column {column}"
        means = [number(value, abs(mean - elsewhere)) for value in (mean, elsewhere)]
        text = f"{'high' if effect > 0 else 'low'} {name}: mean {means[0]} against {means[1]}"
        if min(share, share_elsewhere) < 0.9:
            text += f", in {percent(share)} against {percent(share_elsewhere)}"
        yield Trait(cluster, max(effect, -effect / 2), name if effect > 0 else f"low {name}", text)
