"""What is read from a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError

# By metric: the command line's words for the library's remedy, when the rows do not suit it.
_REMEDIES = {
    "haversine": "for degrees, add --degrees, or use --metric earth",
    "tanimoto": "for counts use --metric minmax, and for packed bytes add --packed",
    "euclidean": "for fingerprints add --metric tanimoto, or else --metric euclidean",
}


@dataclass
class Dataset:
    X: Any
    notes: list[str]
    columns: list[str] = field(default_factory=list)
    feature_names: list[str] | None = None  # `columns`, if a header gave them all
    id_name: str | None = None
    ids: Sequence[str] = ()
    place_of: Callable[[int], str] | None = None  # such as "line 7", for a row of X
    others: list[tuple[str, Sequence[str]]] = field(default_factory=list)  # columns to keep
    is_placed: NDArray[np.bool_] | None = None  # which of the file's rows X holds, if not all

    def name_rows(self, name: str, ids: Sequence[str]) -> None:
        self.id_name, self.ids = "id" if name.lower() in ("", "cluster") else name, ids

    def file_rows(self, rows: NDArray[Any]) -> NDArray[Any]:
        """The places among the file's rows of these rows of X."""
        return rows if self.is_placed is None else np.flatnonzero(self.is_placed)[rows]

    def for_each_row(self, values: NDArray[Any], missing: Any) -> NDArray[Any]:
        """From a value for each row of X, one for each of the file's rows."""
        if self.is_placed is None:
            return values
        spread = np.full(len(self.is_placed), missing, values.dtype)
        spread[self.is_placed] = values
        return spread

    def in_file_terms(self, error: InputError, metric: str, in_degrees: bool) -> str:
        """The library's error, with the file's line and column, and the command's options."""
        reason, remedy = error.reason, error.remedy and _REMEDIES[metric]
        if remedy and in_degrees:  # the library saw radians
            reason, remedy = "is out of range", "latitude goes first"
        if error.row is None or error.column is None or not self.place_of:
            return str(InputError(reason, error.row, error.column, remedy=remedy))
        place = f"{self.place_of(error.row)}, column {self.columns[error.column]!r}"
        return str(InputError(f"{place} {reason}", remedy=remedy))
