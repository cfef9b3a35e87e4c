"""CSV text, and files that are replaced whole or not at all."""

import gzip
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ._cells import is_number
from ._dataset import Dataset


def _as_text_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    if re.match(r"\s*[-=+@]|[\t\r]", text) and not is_number(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def text_cells(texts: Sequence[str]) -> Sequence[str]:
    # One look at them all together spares a million looks at plain identifiers.
    joined = "\0" + "\0".join(texts)
    if not any(part in joined for part in (*'",;\t\r\n', *(f"\0{start}" for start in "-=+@ "))):
        return texts
    return [_as_text_cell(text) for text in texts]


type Column = tuple[str, Sequence[str]]


def numerals(values: NDArray[np.int64]) -> NDArray[np.object_]:
    """Integers of -1 or more as text. Formatting each only once is several times faster."""
    return np.array([*map(str, range(values.max(initial=0) + 1)), "-1"], dtype=object)[values]


def rows_csv(data: Dataset, results: list[Column], rows: list[int] | None = None) -> str:
    """The identifier, the kept columns and the results, for some of the file's rows or for all."""
    given = [(data.id_name, data.ids)] if data.id_name is not None else []
    given += [column for column in data.others if column[1] != data.ids]
    taken = {name for name, _ in results}
    columns = []
    for name, cells in given:
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        columns.append(
            text_cells([name, *(cells if rows is None else (cells[row] for row in rows))])
        )
    columns += [[name, *cells] for name, cells in results]
    lines = columns[0] if len(columns) == 1 else map(",".join, zip(*columns, strict=True))
    return "\n".join(lines) + "\n"


def table_csv(table: NDArray[np.void]) -> str:
    return "".join(
        ",".join(map(str, row)) + "\n" for row in [table.dtype.names or (), *table.tolist()]
    )


def check_destination(path: Path, source: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file")
    if not path.resolve().parent.is_dir() and not path.exists():
        raise FileNotFoundError(f"the folder of {path} does not exist")
    if path.exists() and source.exists() and path.samefile(source):
        raise ValueError(f"{path} is the input, which would be lost; choose another name")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".nnclust-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def _write_standard_output(content: bytes) -> None:
    if sys.stdout is None:
        raise OSError("standard output is closed; name a file with -o")
    try:
        rest = memoryview(content)
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.flush()
    except OSError as error:
        # Python would try what is left again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(error.errno, f"cannot write standard output: {error.strerror}") from None


def write_text(path: Path | None, text: str) -> None:
    if path is None or str(path) in ("-", "/dev/stdout"):
        return _write_standard_output(text.encode())
    with replacing(path) as file:
        is_gzip = path.suffix.lower() == ".gz"
        file.write(gzip.compress(text.encode(), 1) if is_gzip else text.encode())
