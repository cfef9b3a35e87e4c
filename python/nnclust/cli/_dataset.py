"""What is read from a file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_REMEDIES = {
    "convert degrees first.*": "for degrees, add --degrees, or use --metric earth",
    "for counts use .*": "for counts use --metric minmax, and for packed bytes add --packed",
}
_REMEDIES_IN_DEGREES = {r" is \S+; haversine .*": " is out of range; latitude goes first"}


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

    def in_file_terms(self, message: str, in_degrees: bool) -> str:
        """Rewrite the library's "row 5, column 0" and its remedies for a user of the command."""
        cell = re.match(r"row (\d+), column (\d+)", message)
        if cell and self.place_of:
            place = f"{self.place_of(int(cell[1]))}, column {self.columns[int(cell[2])]!r}"
            message = place + message[cell.end() :]
        for pattern, remedy in (_REMEDIES_IN_DEGREES if in_degrees else _REMEDIES).items():
            message = re.sub(pattern, remedy, message)
        return message
