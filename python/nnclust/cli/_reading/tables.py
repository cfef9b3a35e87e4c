"""A reader for each format of tables. A library does the work of each."""

import argparse
import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import pyarrow as pa

from ..._data.text import open_text
from ..._extras import require
from ..._table.arrow import as_declared
from .._dataset import Table, choose_part
from .delimited import BLOCK_BYTES, read_delimited


def _typed(cells: pa.Table) -> Table:
    if not len(cells):
        raise ValueError("the table has no rows")
    return Table(as_declared(cells), lambda row: f"row {row + 1}")


def read_text(options: argparse.Namespace) -> Table:
    with open_text(options.file, options.encoding) as file:
        return read_delimited(file, options, options.separator)


def read_parquet(options: argparse.Namespace) -> Table:
    """Row groups side by side. Arrow's `read_table` does so too, but imports pandas first."""
    from pyarrow.parquet import ParquetFile

    def read(group: int) -> pa.Table:
        return ParquetFile(file, metadata=whole.metadata).read_row_group(group)

    with pa.OSFile(str(options.file)) as file, ThreadPoolExecutor(pa.cpu_count()) as pool:
        whole = ParquetFile(file)
        groups = list(pool.map(read, range(whole.num_row_groups)))
        return _typed(pa.concat_tables(groups) if groups else whole.read())


def read_parquet_parts(options: argparse.Namespace) -> Table:
    from ..._table.parquet import open_parts

    return _typed(open_parts(options.file).to_table())


def read_feather(options: argparse.Namespace) -> Table:
    return _typed(pa.ipc.open_file(pa.OSFile(str(options.file))).read_all())


def read_json_lines(options: argparse.Namespace) -> Table:
    from pyarrow.json import ReadOptions, read_json

    with open_text(options.file, options.encoding) as file:
        lines = pa.transcoding_input_stream(file.buffer, options.encoding, "utf-8")
        return _typed(read_json(lines, ReadOptions(block_size=BLOCK_BYTES)))


def read_workbook(options: argparse.Namespace) -> Table:
    """As the CSV that the sheet would be saved as, so that the same titles and gaps are skipped."""
    calamine = require("python_calamine", "cli", "reading a spreadsheet")
    try:
        book = calamine.load_workbook(options.file)
        sheet = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
        shown = [
            one.name
            for one in book.sheets_metadata
            if one.visible == calamine.SheetVisibleEnum.Visible
        ]
        if len(shown) > 1 and not options.key:
            shown = [name for name in shown if sheet(name).height]
        name = choose_part(options.key, book.sheet_names, shown, "sheet", "--sheet")
        rows = sheet(name).to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise ValueError(f"the workbook cannot be read: {error}") from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    text.seek(0)
    return read_delimited(text, options, ",")


def is_arff(options: argparse.Namespace) -> bool:
    with open_text(options.file, options.encoding) as file:
        lines = (line.lower() for line in file if line.strip()[:1] not in "%")
        return next(lines, "").startswith("@relation")


def read_arff(options: argparse.Namespace) -> Table:
    arff = require("arff", "cli", "reading ARFF")
    declared = r"(?im)^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)"
    with open_text(options.file, options.encoding) as file:
        # The library knows no dates, and would cut the fractions off "integer", which Weka keeps.
        text = re.sub(declared + r"date\b.*", r"\1string", file.read())
    try:
        found = arff.loads(re.sub(declared + r"integer\b", r"\1numeric", text))
    except arff.ArffException as error:
        raise ValueError(str(error)) from None
    names, kinds = zip(*found["attributes"], strict=True)
    columns = [
        pa.array(cells, pa.string()).dictionary_encode()
        if isinstance(kind, list)
        else pa.array(cells)
        for kind, cells in zip(kinds, zip(*found["data"], strict=True), strict=False)
    ]
    return _typed(pa.table(columns, names[: len(columns)]))
