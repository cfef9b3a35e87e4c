"""Standard output, and files that are replaced whole or not at all."""

import gzip
import os
import sys
from pathlib import Path

from .._store.replacing import replacing


def check_destination(path: Path, source: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file")
    if not path.resolve().parent.is_dir() and not path.exists():
        raise FileNotFoundError(f"the folder of {path} does not exist")
    if path.exists() and source.exists() and path.samefile(source):
        raise ValueError(f"{path} is the input, which would be lost; choose another name")
    if path.suffix.lower() in (".parquet", ".pq") and path.resolve().is_relative_to(
        source.resolve()
    ):
        raise ValueError(f"{path} would become a part of the input; write it elsewhere")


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


def write_bytes(path: Path | None, content: bytes) -> None:
    """Gzipped, if the name says so."""
    if path is None or str(path) in ("-", "/dev/stdout"):
        return _write_standard_output(content)
    with replacing(path) as draft:
        draft.write_bytes(gzip.compress(content, 1) if path.suffix.lower() == ".gz" else content)
