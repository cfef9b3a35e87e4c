"""Opens a text file, gzipped or not."""

import gzip
from pathlib import Path
from typing import TextIO


def open_text(path: Path, encoding: str, errors: str = "strict") -> TextIO:
    """Skips a BOM, and reads any line ending as a line feed."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(
        path, "rt", encoding="utf-8-sig" if encoding == "utf-8" else encoding, errors=errors
    )


def suffix_of(path: Path) -> str:
    """In lower case, and under any gzip."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
