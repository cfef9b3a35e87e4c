"""Splits text into cells: by Arrow where each line is a full row, else by `csv`."""

import argparse
import csv
import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from ..._table.arrow import to_numpy
from ..._table.text import evident_mark, marks_that_fit
from .._dataset import Table
from .layout import Layout, find_layout, read_head, records

BLOCK_BYTES = 2**24  # Arrow has a cost for each column of each block


def read_delimited(file: TextIO, options: argparse.Namespace, separator: str | None) -> Table:
    csv.field_size_limit(2**30)
    head = read_head(file)
    if "\0" in "".join(head[:5]):
        raise UnicodeError
    layout = find_layout(head, separator, options.header, options.decimal)
    body = bytearray("".join(head[layout.first_line :]).encode())
    while piece := file.read(2**16):  # in pieces, which spares two copies of the whole
        body += piece.encode()
    while body.endswith(b"\n"):
        body.pop()
    cells, lines = _split_regular(body, layout) or _split_irregular(body.decode(), layout)

    is_filled = _filled_rows(cells)
    gaps = np.flatnonzero(~is_filled[: len(cells) - np.argmax(is_filled[::-1])])
    if len(gaps) and not (options.skip_empty_rows or options.id or options.keep_columns):
        raise ValueError(
            f"line {lines[int(gaps[0])]} has no values, and leaving it out would shift the later "
            "labels; add --keep-columns or --id COLUMN to name the rows, or --skip-empty-rows"
        )
    if not is_filled.all():
        cells, lines = cells.filter(is_filled), list(itertools.compress(lines, is_filled))
    last = [column[-1].as_py() or "" for column in cells.columns[:20]] if len(cells) > 1 else []
    if len(last) > 2 and " " in last[0].strip() and not "".join(last[1:]).strip():
        raise ValueError(
            f"line {lines[-1]} ({last[0][:40]!r}) looks like a note below the table; remove it"
        )
    mark = options.decimal or _decimal_mark(layout)
    return Table(
        cells.rename_columns(layout.names), lambda row: f"line {lines[row]}", mark, len(gaps)
    )


def _decimal_mark(layout: Layout) -> str | None:
    """Semicolons come from places where 1.234 may be a thousand and more."""
    cells = [cell for row in layout.sample for cell in row[:50]][:1000]
    mark = evident_mark(cells)
    doubtful = (cell for cell in cells if "." in cell and marks_that_fit(cell) == ".,")
    if mark is None and layout.separator == ";" and (cell := next(doubtful, None)):
        raise ValueError(f"the mark in {cell} may be decimal or may group thousands; add --decimal")
    return mark


def _split_regular(body: bytearray, layout: Layout) -> tuple[pa.Table, Sequence[int]] | None:
    """The cells and each row's line. Lines are counted, as Arrow reads on past an open quote."""
    is_padded = b'"' in body and f'{layout.separator} "'.encode() in body  # Arrow keeps such quotes
    if is_padded or (layout.separator == " " and re.search(rb"(?m)^ | $|  |\t", body)):
        return None
    with suppress(pa.ArrowInvalid):
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(column_names=layout.names, block_size=BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=layout.separator),
            pyarrow.csv.ConvertOptions(
                default_column_type=pa.string(), null_values=[""], strings_can_be_null=True
            ),
        )
        if len(cells) == body.count(b"\n") + 1:
            return cells, range(layout.first_line + 1, layout.first_line + 1 + len(cells))
    return None


def _split_irregular(body: str, layout: Layout) -> tuple[pa.Table, Sequence[int]]:
    """A row may end early, unless only spaces show where its cells belong."""
    rows, lines, width = [], [], len(layout.names)
    for line, row in records(re.split("(?<=\n)", body), layout.separator, layout.first_line):
        if "".join(row[width:]).strip() or (len(row) < width and layout.separator == " "):
            raise ValueError(
                f"line {line} has {len(row)} cells, but the table has {width} columns; name each "
                "column, put any cell that holds the separator in quotes, or give --separator"
            )
        rows.append(row)
        lines.append(line)
    columns = itertools.islice(itertools.zip_longest(*rows, [""] * width, fillvalue=""), width)
    return pa.table([pa.array(cells[:-1], pa.string()) for cells in columns], layout.names), lines


def _filled_rows(cells: pa.Table) -> NDArray[np.bool_]:
    is_filled = np.zeros(len(cells), bool)
    for column in cells.itercolumns():
        is_filled |= to_numpy(pc.binary_length(pc.ascii_trim_whitespace(column))) > 0
        if is_filled.all():
            break
    return is_filled
