"""A map of the rows."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._options import ApproximateOptions, ListKeywords, shows_options
from .._search.call import prepared


@shows_options(ApproximateOptions)
def layout(X: Any, **options: Unpack[ListKeywords]) -> NDArray[np.float32]:
    """Two coordinates for each row, so that neighbours lie close together and clusters apart.

    It does the job of UMAP or t-SNE, with nothing to tune. As there, the sizes of clusters and the
    gaps between them are only roughly to scale. Copies share a point. From `Neighbors` it uses up
    to 10 neighbours of each row. See `knn` for the parameters.
    """
    with prepared(X, ApproximateOptions(**options)) as (source, common):
        return _core.layout(source, common)
