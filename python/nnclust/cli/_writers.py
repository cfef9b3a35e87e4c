"""A writer for each format of the output."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from .._chem.files import MOLECULE_SUFFIXES, SD_SUFFIXES
from .._data.names import earlier_details, unused_name
from .._data.text import suffix_of
from .._extras import require
from .._store.replacing import replacing
from ._dataset import Cells, Column, Dataset, as_column
from ._formats import WORKBOOKS, unread_format
from ._output import write_bytes
from ._sd_writer import write_sd

_MOST_SHEET_ROWS, _MOST_SHEET_COLUMNS, _LONGEST_CELL = 2**20 - 1, 2**14, 32_767
_UNWRITTEN = (
    *MOLECULE_SUFFIXES,
    *WORKBOOKS,
    *(".npy", ".npz", ".fps", ".arff", ".feather", ".arrow", ".jsonl", ".ndjson", ".png", ".svg"),
)
_SIGNED_NUMBER = re.compile(r"[-+]((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)


class Writer:
    """Made first, so that what cannot be written is refused before the long part."""

    def __init__(self, path: Path | None, source: Path, encoding: str | None = None) -> None:
        """Only with the source's `encoding` can an SD file's records be written again."""
        self._path, self._source = path, source
        self._kind = suffix_of(path) if path else ""
        self._writers: dict[str, Callable[[list[Column], Path, Any], None]] = {
            ".parquet": _write_parquet,
            ".pq": _write_parquet,
            ".xlsx": _write_workbook,
            ".h5ad": self._write_h5ad,
        }
        is_gzip = path is not None and path.suffix.lower() == ".gz"
        self._sd_encoding = encoding if self._kind in (".sdf", ".sd") else None
        if self._sd_encoding:
            if suffix_of(source) not in SD_SUFFIXES:
                raise ValueError(f"cannot write {path}, since {source} is no SD file; write CSV")
        elif self._kind in self._writers and not is_gzip:
            if self._kind == ".xlsx":
                require("xlsxwriter", "cli", "writing a spreadsheet")
            if self._kind == ".h5ad":
                require("anndata", "h5ad", "writing h5ad")
        elif self._kind in (*_UNWRITTEN, *self._writers) or unread_format(self._kind):
            raise ValueError(
                f"cannot write {path}; end its name in .csv, .tsv, .parquet, .xlsx or .h5ad"
            )

    def check(self, data: Dataset, has_every_row: bool) -> None:
        if self._kind == ".h5ad" and not has_every_row:
            raise ValueError("h5ad holds a label for every row; for this command, write CSV")
        if self._kind != ".xlsx":
            return
        if (has_every_row and data.file_length > _MOST_SHEET_ROWS) or len(
            data.others
        ) > _MOST_SHEET_COLUMNS - 10:
            raise ValueError(
                f"a sheet holds {_MOST_SHEET_ROWS:,} rows and {_MOST_SHEET_COLUMNS:,} columns; "
                "write CSV or Parquet"
            )
        for name, cells in [(data.id_name, data.ids), *data.others]:
            if max(map(len, texts_of(cells)), default=0) > _LONGEST_CELL:
                raise ValueError(f"{name!r} has a text too long for a sheet; write CSV or Parquet")

    def write_rows(self, data: Dataset, results: list[Column], rows: Any = None) -> None:
        """The identifier, the kept columns and the results, for some of the file's rows or all."""
        if self._path and self._sd_encoding:
            items = {name: texts_of(cells) for name, cells in results}
            return write_sd(self._path, self._source, self._sd_encoding, items, rows)
        given = [(data.id_name, data.ids)] if data.id_name is not None else []
        taken, columns = {name for name, _ in results}, []
        for name, cells in [*given, *data.others]:
            name = unused_name(name, taken)
            taken.add(name)
            columns.append((name, cells if rows is None else as_column(cells).take(rows)))
        return self.write([*columns, *results], data)

    def write(self, columns: list[Column], data: Dataset) -> None:
        if self._path and self._kind in self._writers:
            with replacing(self._path) as draft:
                return self._writers[self._kind](columns, draft, data)
        lists = [_csv_cells([name]) + _csv_cells(cells) for name, cells in columns]
        separator = "\t" if self._kind == ".tsv" else ","
        if len(lists) == 1 and "" in lists[0]:  # readers skip a blank line
            lists[0] = [cell or '""' for cell in lists[0]]
        lines = lists[0] if len(lists) == 1 else map(separator.join, zip(*lists, strict=True))
        return write_bytes(self._path, ("\n".join(lines) + "\n").encode())

    def _write_h5ad(self, columns: list[Column], path: Path, data: Dataset) -> None:
        """An h5ad file comes back whole, with the results added to its obs."""
        anndata = require("anndata", "h5ad", "writing h5ad")
        obs = _as_table(columns).to_pandas()
        for name in {"cluster", "fold"} & {*obs}:  # scanpy's tools want categories
            obs[name] = obs[name].astype("Int64").astype("category").cat.rename_categories(str)
        if suffix_of(self._source) == ".h5ad":
            cells = anndata.read_h5ad(self._source)
            results, old = obs.columns[1 + len(data.others) :], list(cells.obs)
            stale = [old[at] for at in earlier_details(old)] if "cluster" in results else []
            for name in dict.fromkeys([*results, *stale]):
                cells.obs = cells.obs.rename(columns={name: unused_name(name, cells.obs.columns)})
            for name in results:
                cells.obs[name] = obs[name].array
        else:
            ids = texts_of(data.ids)
            obs.index = ids if len(set(ids)) == len(obs) else obs.index.astype(str)
            for name, own in columns:
                if obs[name].dtype.kind not in "biuf" and not hasattr(obs[name], "cat"):
                    obs[name] = texts_of(own)
            has_rows = data.is_placed is None and not hasattr(data.X, "rows")
            cells = anndata.AnnData(data.X if has_rows else None, obs)
        cells.write_h5ad(path)


def texts_of(cells: Cells) -> Sequence[str]:
    if isinstance(cells, list | tuple):
        return cells
    if not isinstance(cells, np.ndarray) or cells.dtype.kind not in "if":
        from .._table import arrow

        return arrow.texts_of(as_column(cells))
    values = np.ma.filled(cells, 0)
    if cells.dtype.kind == "f":
        texts = np.array([f"{value:.10g}" for value in values.tolist()], object)
    elif values.min(initial=0) >= -1 and values.max(initial=0) <= len(values):
        # Formatting each label only once is several times faster.
        texts = np.array([*map(str, range(values.max(initial=0) + 1)), "-1"], object)[values]
    else:
        texts = values.astype(str).astype(object)
    texts[np.ma.getmaskarray(cells)] = ""
    return list(texts.tolist())


def _csv_cells(cells: Cells) -> list[str]:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    texts = list(texts_of(cells))
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "if":
        return texts
    # One look at them all together spares a million looks at plain identifiers.
    joined = "\0" + "\0".join(texts)
    if not any(part in joined for part in (*'",;\t\r\n', *(f"\0{start}" for start in "-=+@ "))):
        return texts
    texts = [
        f"'{text}"
        if re.match(r"\s*[-=+@]|[\t\r]", text) and not _SIGNED_NUMBER.fullmatch(text)
        else text
        for text in texts
    ]
    return ['"' + t.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', t) else t for t in texts]


def _as_table(columns: list[Column]) -> Any:
    """Text becomes numbers where they would be written the same again, as 007 would not."""
    import pyarrow as pa

    from .._table.arrow import typed_if_exact

    typed = [typed_if_exact(as_column(cells)) for _, cells in columns]
    return pa.table(typed, [name for name, _ in columns])


def _write_parquet(columns: list[Column], path: Path, _: Dataset) -> None:
    from pyarrow.parquet import write_table

    write_table(_as_table(columns), path)


def _write_workbook(columns: list[Column], path: Path, _: Dataset) -> None:
    xlsxwriter = require("xlsxwriter", "cli", "writing a spreadsheet")
    table = _as_table(columns)
    settings = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    with path.open("wb") as file, xlsxwriter.Workbook(file, settings) as book:
        sheet = book.add_worksheet("clusters")
        # Left alone, the library makes formulas and links of texts that look like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, table.column_names, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.num_columns - 1)
        sheet.set_column(0, table.num_columns - 1, 14)
        for at, row in enumerate(zip(*map(_sheet_cells, table.columns), strict=True), 1):
            sheet.write_row(at, 0, row)


def _sheet_cells(cells: Any) -> list[Any]:
    """What a sheet would round, or has no type for, goes as text."""
    import pyarrow as pa

    texts = [text or None for text in texts_of(cells)]
    if pa.types.is_boolean(cells.type):
        return list(cells.to_pylist())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        most = 1e15 if pa.types.is_integer(cells.type) else 1e308
        pairs = zip(cells.to_pylist(), texts, strict=True)
        return [value if text and abs(value) < most else text for value, text in pairs]
    if pa.types.is_temporal(cells.type):
        days = (
            text and re.fullmatch(r"((19[1-9]|[2-9]\d\d)\d-\d\d-\d\d)[ 0:.]*", text)
            for text in texts
        )
        return [
            date.fromisoformat(day[1]) if day else text
            for day, text in zip(days, texts, strict=True)
        ]
    return texts
