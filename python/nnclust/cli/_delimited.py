"""Splits a text file into cells: by Arrow where each line is a full row, else by `csv`."""

import csv
import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from .._data.text import open_text
from ._cells import is_number
from ._layout import Layout, find_layout, read_head, records
from ._table import Table, holds_numbers, to_numpy

_BLOCK_BYTES = 2**24  # Arrow has a cost for each column of each block


def read_delimited(
    path: Path, encoding: str, header: bool | None, decimal: str | None, skips_empty_rows: bool
) -> Table:
    csv.field_size_limit(2**30)
    with open_text(path, encoding) as file:
        head = read_head(file)
        layout = find_layout(head, header, decimal)
        body = bytearray("".join(head[layout.first_line :]).encode())
        while piece := file.read(2**16):  # in pieces, which spares two copies of the whole
            body += piece.encode()
    while body.endswith(b"\n"):
        body.pop()
    cells, lines = _split_regular(body, layout) or _split_irregular(body.decode(), layout)

    is_filled = _filled_rows(cells)
    gaps = np.flatnonzero(~is_filled[: len(cells) - np.argmax(is_filled[::-1])])
    if len(gaps) and not skips_empty_rows:
        raise ValueError(
            f"line {lines[gaps[0]]} has no values, and leaving it out would shift the later "
            "labels; add --id COLUMN to name the rows, or --skip-empty-rows"
        )
    if not is_filled.all():
        cells, lines = cells.filter(is_filled), list(itertools.compress(lines, is_filled))
    is_numeric = list(map(holds_numbers, cells.columns, layout.columns, strict=True))
    return Table(
        cells, layout.names, is_numeric, lambda row: f"line {lines[row]}", layout.decimal, len(gaps)
    )


def _split_regular(body: bytearray, layout: Layout) -> tuple[pa.Table, Sequence[int]] | None:
    """The cells and each row's line. Lines are counted, as Arrow reads on past an open quote."""
    if b'"' in body and f'{layout.separator[0]} "'.encode() in body:  # Arrow would keep such quotes
        return None
    names = list(map(str, range(len(layout.names))))
    with suppress(pa.ArrowInvalid):
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=layout.separator[0]),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if len(cells) == body.count(b"\n") + 1:
            return cells, range(layout.first_line + 1, layout.first_line + 1 + len(cells))
    return None


def _split_irregular(body: str, layout: Layout) -> tuple[pa.Table, Sequence[int]]:
    rows, lines = [], []
    width = len(layout.names)
    for line, row in records(re.split("(?<=\n)", body), layout.separator, layout.first_line):
        if len(row) != width:
            _check_length(line, row, layout)
        rows.append(row)
        lines.append(line)
    blanks = [""] * width
    columns = itertools.islice(itertools.zip_longest(*rows, blanks, fillvalue=""), width)
    arrays = [pa.array(column[:-1], pa.string()) for column in columns]
    return pa.table(arrays, names=list(map(str, range(width)))), lines


def _check_length(line: int, row: Sequence[str], layout: Layout) -> None:
    """A row may end early or in a remark, but not so that its numbers could have moved."""
    end = layout.end_of_numbers
    is_short = layout.is_aligned and len(row) < end
    if is_short or (len(row) > len(layout.names) and any(map(is_number, row[end:]))):
        raise ValueError(
            f"line {line} has {len(row)} cells, and the rows above it {len(layout.names)}; "
            "fill its gaps, and put any cell that holds the separator in quotes"
        )


def _filled_rows(cells: pa.Table) -> NDArray[np.bool_]:
    is_filled = np.zeros(len(cells), bool)
    for column in cells.itercolumns():
        is_filled |= to_numpy(pc.binary_length(pc.ascii_trim_whitespace(column))) > 0
        if is_filled.all():
            break
    return is_filled
