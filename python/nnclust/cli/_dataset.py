"""What is read from a file."""

import argparse
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from .._data.joining import row_count
from .._data.names import find_column, listing
from .._errors import InputError

if TYPE_CHECKING:
    from .._table.encoding import Encoding

type Cells = Any  # a list of texts, a NumPy array that may be masked, or an Arrow column
type Column = tuple[str, Cells]

# By metric, or else by option: the command line's words for the library's remedy.
_REMEDIES = {
    "haversine": "for degrees, add --degrees, or use --metric earth",
    "tanimoto": "for counts use --metric minmax, and for packed bytes add --packed",
    "euclidean": "for fingerprints add --metric tanimoto, or else --metric euclidean",
    "decimal": "name the decimal mark with --decimal",
    "mixed": "fill it, choose the features with --columns, or use --metric mixed",
}


@dataclass
class Table:
    cells: Any  # Arrow's
    place_of: Callable[[int], str]  # a row's place in the file, such as "line 7"
    decimal: str | None = None  # the mark in numbers that are text, if it is known
    empty_rows: int = 0  # that were left out


class Components(TypedDict):
    """A PCA of cells. A model file holds it, as a plain dictionary."""

    genes: list[str]
    loadings: NDArray[Any]
    offset: NDArray[Any] | None  # the mean cell's projection, if X gave the components
    form: str  # of X: counts, or normalised or scaled values


@dataclass
class Dataset:
    X: Any
    notes: list[str]
    columns: list[str] = field(default_factory=list)  # the names of X's
    encoding: Encoding | None = None  # if it is from a table
    id_name: str | None = None
    ids: Cells = ()
    place_of: Callable[[int], str] | None = None
    others: list[Column] = field(default_factory=list)  # to keep
    known: list[Column] = field(default_factory=list)  # all that the file says about its rows
    decimal: str | None = None
    matrix: str | None = None  # of an AnnData, the one that X is
    components: Components | None = None  # if X is an AnnData's X_pca, and new cells may follow
    genes: Callable[[], Any] | None = None  # reads the AnnData, if it is one
    is_placed: NDArray[np.bool_] | None = None  # which of the file's rows X holds, if not all

    @property
    def is_mixed(self) -> bool:
        return self.encoding is not None and self.encoding.is_mixed

    @property
    def is_segmented(self) -> bool:
        return self.encoding is not None and self.encoding.is_segmented

    @property
    def file_length(self) -> int:
        return row_count(self.X if self.is_placed is None else self.is_placed)

    def name_rows(self, name: str, ids: Cells) -> None:
        self.id_name, self.ids = "id" if name.lower() in ("", "cluster") else name, ids
        self.others = [column for column in self.others if column[1] is not ids]

    def name_and_keep(
        self, columns: list[Column], options: argparse.Namespace, features: Collection[int] = ()
    ) -> None:
        """Follows --id and --keep-columns."""
        self.known = columns
        if options.keep_columns:
            self.others = [column for at, column in enumerate(columns) if at not in features]
        if options.id is not None:
            self.name_rows(*columns[find_column([name for name, _ in columns], options.id)])

    @cached_property
    def facts(self) -> Any:
        """All that the file says about the rows of X, with their names first; or None."""
        import pyarrow as pa

        if self.genes:
            return self.genes()
        named = [(self.id_name, self.ids)] if self.id_name else []
        columns = [*named, *(column for column in self.known if column[1] is not self.ids)]
        table = pa.table([as_column(cells) for _, cells in columns], [name for name, _ in columns])
        if self.is_placed is not None:
            table = table.filter(self.is_placed) if columns else table
            if self.encoding is None:  # a file of molecules, which may have no SMILES of its own
                table = table.drop_columns(
                    [name for name in table.column_names if name == "smiles"]
                )
                table = pa.table(
                    [*table.columns, pa.array(self.X.smiles)], [*table.column_names, "SMILES"]
                )
        return table if table.num_columns else None

    def strata(self, name: str) -> NDArray[Any]:
        """A column's numbers or categories, for each row of X."""
        from .._table.columns import Column as TableColumn

        cells = self.known[find_column([own for own, _ in self.known], name)][1]
        column = TableColumn(name, as_column(cells), 0, self.decimal)
        if column.kind == "number":
            values = column.numbers_or_nan
        else:
            values = column.days() if column.kind == "date" else column.levels.ranks().astype(str)
        return values if self.is_placed is None else values[self.is_placed]

    def file_rows(self, rows: NDArray[Any]) -> NDArray[Any]:
        """The places among the file's rows of these rows of X."""
        return rows if self.is_placed is None else np.flatnonzero(self.is_placed)[rows]

    def for_each_row(self, values: NDArray[Any], missing: int | None = None) -> NDArray[Any]:
        """From a value for each row of X, one for each of the file's rows; others are masked."""
        if self.is_placed is None:
            return values
        spread = np.ma.masked_all(len(self.is_placed), values.dtype)
        spread[self.is_placed] = values
        return spread if missing is None else spread.filled(missing)


def as_column(cells: Cells) -> Any:
    import pyarrow as pa

    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([pa.array(cells)])


def in_file_terms(
    error: InputError,
    place_of: Callable[[int], str] | None,
    names: Sequence[str],
    metric: str = "",
    in_degrees: bool = False,
) -> str:
    """The library's error, with the file's line and column, and the command's options."""
    reason = error.reason
    remedy = error.remedy and _REMEDIES.get(error.option or "", _REMEDIES.get(metric, error.remedy))
    if remedy and in_degrees:  # the library saw radians
        reason, remedy = "is out of range", "latitude goes first"
    if error.row is None or not place_of:
        return str(InputError(reason, error.row, error.column, remedy=remedy))
    column = f", column {names[error.column]!r}" if names and error.column is not None else ""
    return str(InputError(f"{place_of(error.row)}{column} {reason}", remedy=remedy))


def choose_part(
    wanted: str | None, parts: list[str], likely: list[str], kind: str, option: str
) -> str:
    """The sheet or array that is asked for, or else the only likely one."""
    matches = (
        likely
        if wanted is None
        else [one for one in parts if one == wanted]
        or [one for one in parts if one.casefold() == wanted.casefold()]
    )
    if len(matches) == 1:
        return matches[0]
    if not parts or not (wanted or matches):
        raise ValueError(f"there is no {kind} with data")
    raise ValueError(f"name the {kind} with {option}, as one of: {listing(parts)}")
