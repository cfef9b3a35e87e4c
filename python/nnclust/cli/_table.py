"""A table in Arrow's columns, from a text file or from Parquet."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ._cells import is_blank, is_numeric_column, parse_cell


@dataclass
class Table:
    cells: pa.Table
    names: list[str]  # "" where the header has none; "1", "2", ... without a header
    is_numeric: list[bool]
    place_of: Callable[[int], str]  # a row's place in the file
    decimal: str = "."
    empty_rows: int = 0  # that were left out

    def texts(self, column: int) -> list[str]:
        return [
            "" if cell is None else str(cell).strip() for cell in self.cells[column].to_pylist()
        ]

    def numbers(self, column: int) -> NDArray[np.float64]:
        """NaN where a cell is not a number."""
        cells = self.cells[column]
        if self.decimal == ",":  # a dot would group thousands there, so it must not parse
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        if _is_text(cells.type) and " " in (cells[0].as_py() or "") + (cells[-1].as_py() or ""):
            cells = pc.ascii_trim_whitespace(cells)
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if not cells.null_count:
                return to_numpy(pc.cast(cells, pa.float64(), safe=False))
        texts = cells.to_pylist()
        return np.array(
            [math.nan if cell is None else parse_cell(str(cell).strip()) for cell in texts]
        )


def to_numpy(column: Any) -> NDArray[Any]:
    """Arrow's own method imports pandas, which takes longer than reading a million rows."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])


def holds_numbers(column: Any, sample: list[str]) -> bool:
    """A column can be blank throughout the sample and still hold numbers further down."""
    if all(map(is_blank, sample)):
        sample = [cell.strip() for cell in pc.unique(column).to_pylist() if cell]
    return is_numeric_column(sample)


def read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as file:
        cells = ParquetFile(file).read()
    if not len(cells):
        raise ValueError("the table has no rows")
    return Table(
        cells,
        cells.column_names,
        list(map(_is_numeric, cells.columns)),
        lambda row: f"row {row + 1}",
    )


def _is_numeric(column: Any) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if _is_text(kind):
        return holds_numbers(column, [cell or "" for cell in column[:200].to_pylist()])
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string())
