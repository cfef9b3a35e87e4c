"""Neighbour lists, and their exchange with other libraries."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import as_array, as_floats, is_sparse, require_2d, sparse_source
from ._parameters import whole

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Neighbors:
    """Each row's k nearest others, nearest first. Pass it in place of the data to skip the search.

    `knn` makes one; so does ``Neighbors(indices, distances)``, which is `from_arrays`.
    A short list ends in index -1 at distance inf. The lists of queries name rows of other data,
    and are for `assign` and ``predict``.

    Attributes
    ----------
    recall
        The share of the true neighbours that the search estimates it found: 1 if it was exact, and
        None for lists from elsewhere.
    """

    recall: float | None = None
    _are_squared = False  # the distances grow as squared lengths, as under cosine
    _distinct: _core.DistinctLists | None = None  # lists of the distinct rows, if copies crowd
    _n_targets = 0  # if not 0, the lists are of queries, and name this many rows of other data

    def __init__(
        self,
        indices: ArrayLike,
        distances: ArrayLike | None = None,
        *,
        n_targets: int | None = None,
    ) -> None:
        lists = as_array(indices)
        require_2d(lists.shape, "indices")
        if lists.dtype.kind not in "iu":
            raise TypeError(
                f"indices must be integers, not {lists.dtype}; "
                "faiss and scikit-learn return the distances first"
            )
        if lists.dtype.kind == "u" and lists.dtype.itemsize >= 4:
            lists = lists.astype(f"i{lists.dtype.itemsize}")  # their padding is -1, wrapped around
        lengths = None if distances is None else as_floats(as_array(distances))
        if lengths is not None and lengths.shape != lists.shape:
            raise ValueError(f"indices have shape {lists.shape} but distances {lengths.shape}")
        targets = None if n_targets is None else max(whole("n_targets", n_targets), 0)
        self._arrays = _core.neighbors_from_arrays(lists, lengths, targets)
        self._n_targets = targets or 0

    @classmethod
    def from_arrays(
        cls, indices: ArrayLike, distances: ArrayLike | None = None, *, n_targets: int | None = None
    ) -> Neighbors:
        """Lists from faiss, pynndescent, cuML, scikit-learn and the like.

        A row may name itself in any column; if most do, k is one less than the arrays' width.
        A neighbour at the same distance as the row itself is a copy.
        Index -1 is padding. Lists are sorted by distance, keeping the given order among equals;
        without distances they must already be nearest first.
        For the lists of queries, `n_targets` is the number of rows that were searched.
        """
        return cls(indices, distances, n_targets=n_targets)

    @classmethod
    def from_sparse(cls, graph: Any) -> Neighbors:
        """Lists from a sparse matrix of distances, such as scanpy's ``obsp["distances"]``.

        A stored 0 is a copy, the diagonal is no neighbour, and the lower index wins a tie.
        """
        if not is_sparse(graph):
            raise TypeError(f"graph must be a SciPy sparse matrix, not {type(graph).__name__}")
        options = _core.Options("precomputed", n_jobs=-1)
        return cls._wrap(_core.knn(sparse_source(graph), None, options)[0])

    @classmethod
    def _wrap(
        cls,
        arrays: _core.NeighborArrays,
        are_squared: bool = False,
        distinct: _core.DistinctLists | None = None,
        n_targets: int = 0,
        recall: float | None = None,
    ) -> Neighbors:
        neighbors = cls.__new__(cls)
        neighbors._arrays, neighbors._are_squared = arrays, are_squared
        neighbors._distinct, neighbors._n_targets = distinct, n_targets
        neighbors.recall = recall
        return neighbors

    @property
    def indices(self) -> NDArray[np.int32]:
        """The neighbours' row numbers, of shape (n, k), with -1 as padding."""
        return self._arrays[0]

    @property
    def distances(self) -> NDArray[np.float64] | None:
        """Of shape (n, k), with inf as padding; None for lists that came without distances."""
        return self._arrays[1]

    @property
    def k(self) -> int:
        """The length of each list, padding included."""
        return int(self.indices.shape[1])

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        return f"Neighbors({len(self)} rows, k={self.k})"

    def to_sparse(self) -> csr_array:
        """The distances as a sparse matrix, with a row for each list.

        A row's entries are stored nearest first, and an identical row is a stored 0.
        Lists without distances store each neighbour's position, from 1.
        """
        listed = self.indices >= 0
        values = listed.cumsum(axis=1, dtype=float) if self.distances is None else self.distances
        starts = np.concatenate([[0], listed.sum(axis=1).cumsum()])
        return to_csr(values[listed], self.indices[listed], starts, self._n_targets)


def to_csr(
    values: NDArray[Any], columns: NDArray[Any], starts: NDArray[Any], width: int = 0
) -> csr_array:
    """Square, unless it is given a width."""
    from scipy.sparse import csr_array

    # Much of scikit-learn takes only 32-bit indices.
    if starts[-1] < 2**31:
        starts = starts.astype(np.int32)
    return csr_array((values, columns, starts), shape=(len(starts) - 1, width or len(starts) - 1))
