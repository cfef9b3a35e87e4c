"""Finds the header, the rows and the numbers in a CSV or Parquet file."""

import atexit
import csv
import itertools
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._cells import (
    choose_separator,
    decimal_mark,
    is_blank,
    is_number,
    is_numeric_column,
    split_cells,
)
from ._duckdb import Reader
from ._text import is_gzipped, open_text

_SAMPLE_ROWS = 1000


@dataclass
class Table:
    names: list[str]  # "" where the header has none; "1", "2", ... without a header
    numbers: list[NDArray[np.float64]]  # NaN where a cell is not a number
    is_numeric: list[bool]
    text_of: Callable[[int], list[str]]  # a column's cells
    place_of: Callable[[int], str]  # a row's place in the file
    empty_rows: int = 0  # of separators alone, between the others


def read_parquet(path: Path) -> Table:
    reader = Reader(path, "read_parquet($path, hive_partitioning = false)")
    names, types = zip(*reader.names_and_types(), strict=True)
    places = range(1, len(names) + 1)
    sample = reader.rows(", ".join(f"#{i}::VARCHAR" for i in places), f"LIMIT {_SAMPLE_ROWS}")
    is_numeric = [
        is_numeric_column([row[i] or "" for row in sample])
        if kind == "VARCHAR"
        else bool(
            re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)", kind)
        )
        for i, kind in enumerate(types)
    ]
    return Table(
        list(names),
        reader.arrays([f"coalesce(try_cast(#{i} AS DOUBLE), 'nan')" for i in places]),
        is_numeric,
        lambda column: list(reader.arrays([f"coalesce(#{column + 1}::VARCHAR, '')"])[0]),
        lambda row: f"row {row + 1}",
    )


def read_delimited(path: Path, encoding: str, header: bool | None, decimal: str | None) -> Table:
    csv.field_size_limit(2**30)
    with open_text(path, encoding) as file:
        lines = list(itertools.islice((line for line in file if line.strip()), _SAMPLE_ROWS))
    separator = choose_separator(lines, decimal)
    sample = split_cells(lines, separator)
    width = max(map(len, sample), default=0)
    filled = [row + [""] * (width - len(row)) for row in sample if any(row)]
    if not filled:
        raise ValueError("the file is empty")
    reader = _text_reader(path, encoding, separator, width)
    names, skipped = _find_header(filled, header)
    body = filled[skipped:]
    if not body:
        raise ValueError("there are no rows below the header")
    cells = [f"c{i}" for i in range(len(names))]
    is_numeric = [is_numeric_column(column) for column in zip(*body, strict=True)]
    if (decimal or decimal_mark(body, is_numeric, separator)) == ",":
        # Swapping the marks makes a dot, which would group thousands there, a bad cell.
        numerals = [f"translate({cell}, ',.', '.,')" for cell in cells]
    else:
        numerals = cells

    casts = [f"coalesce(try_cast({numeral} AS DOUBLE), 'nan')" for numeral in numerals]
    is_filled = " OR ".join(f"coalesce(trim({cell}), '') != ''" for cell in cells)
    *numbers, has_text = reader.arrays([*casts, f"({is_filled})"])
    kept = np.flatnonzero(has_text)[skipped:]
    rows: Any = slice(kept[0], None) if kept[0] + len(kept) == len(has_text) else kept
    numbers = [column[rows] for column in numbers]
    # A column can be empty throughout the sample and still hold numbers further down.
    for i, column in enumerate(zip(*body, strict=True)):
        is_numeric[i] |= all(map(is_blank, column)) and not np.isnan(numbers[i]).all()
    return Table(
        names,
        numbers,
        is_numeric,
        lambda column: reader.arrays([f"coalesce(c{column}, '')"])[0][rows].tolist(),
        lambda row: f"line {_line_of(path, encoding, separator, skipped + row)}",
        empty_rows=int(kept[-1] - kept[0] + 1 - len(kept)),
    )


def _as_utf8(path: Path, encoding: str) -> Path:
    """A copy that lasts until the program ends."""
    copy = Path(tempfile.mkdtemp()) / "table.csv"
    atexit.register(shutil.rmtree, copy.parent)
    with open_text(path, encoding) as source, copy.open("w", encoding="utf-8", newline="") as file:
        shutil.copyfileobj(source, file)
    return copy


def _text_reader(path: Path, encoding: str, separator: str, width: int) -> Reader:
    """Of every line, as cells c0, c1, ...

    DuckDB's own sniffer is off: it silently skips lines that it takes for titles or comments, and
    picks the wrong separator under a title or beside decimal commas.
    """
    if encoding != "utf-8":
        path = _as_utf8(path, encoding)
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width))
    return Reader(
        path,
        f"""read_csv($path, auto_detect = false, header = false, columns = {{{columns}}},
            delim = $separator, quote = '"', escape = '"', null_padding = true,
            compression = $compression, parallel = $parallel,
            hive_partitioning = false)""",
        separator=separator,
        compression="gzip" if is_gzipped(path) else "none",
        parallel=True,
    )


def _find_header(rows: list[list[str]], header: bool | None) -> tuple[list[str], int]:
    """The names, and how many of the rows come before the data."""
    lengths = sorted(sum(map(bool, row)) for row in rows)
    usual = lengths[len(lengths) // 2]
    width = len(rows[0])

    def is_title(row: list[str], below: list[str]) -> bool:
        size = sum(map(bool, row))
        is_above_names = sum(map(bool, below)) >= usual and not any(map(is_number, below))
        is_short = 2 * size <= usual or (size < usual and is_above_names)
        return bool(row[0]) and not is_number(row[0]) and (is_short or row[0].startswith("sep="))

    titles = len(list(itertools.takewhile(lambda pair: is_title(*pair), itertools.pairwise(rows))))
    first, body = rows[titles], rows[titles + 1 :]
    # R leaves out the name above its row names.
    if body and not first[-1] and all(first[:-1]) and all(row[-1] for row in body):
        first = ["", *first[:-1]] if header or not any(map(is_number, first)) else first
    if header is None:
        header = _is_header(first, body)
        if titles and not header:
            raise ValueError(
                f"{rows[0][0]!r} is either a title or a header with too few names; "
                "add --no-header if it is a title, or --decimal , if the commas are decimal"
            )
    return (first if header else [str(i + 1) for i in range(width)]), titles + header


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    numeric = [i for i, column in enumerate(zip(*body, strict=True)) if is_numeric_column(column)]
    tops = [first[i] for i in numeric if first[i]]
    if not numeric:
        return not any(map(is_number, first))
    # "Na" beside other names is sodium; "NA" throughout is a row of missing values.
    are_all_missing = bool(tops) and all(map(is_blank, tops))
    if not any(map(is_number, tops)) and not are_all_missing:
        return True
    if all(map(is_number, tops)):
        # pandas names columns 0, 1, 2, and people name them by year.
        counts_up = all(map(str.isdecimal, tops)) and all(
            int(a) + 1 == int(b) for a, b in itertools.pairwise(tops)
        )
        if counts_up and not first[0]:
            return True
        if not (counts_up and (tops[0] == "0" or len(tops) > 1)):
            return False
    raise ValueError(
        f"cannot tell whether the first row ({', '.join(first[:5])}) names the columns; "
        "add --header or --no-header"
    )


def _line_of(path: Path, encoding: str, separator: str, filled_row: int) -> int:
    """DuckDB does not number lines, so an error message counts them itself."""
    with open_text(path, encoding) as file:
        records = csv.reader(file, delimiter=separator)
        filled = (row for row in records if "".join(row).strip(" "))
        next(itertools.islice(filled, filled_row, None), None)
        return records.line_num
