"""Opens a text file, gzipped or not."""

import gzip
from pathlib import Path
from typing import TextIO


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def open_text(path: Path, encoding: str = "utf-8") -> TextIO:
    """Skips a BOM, and leaves line endings as they are."""
    opener = gzip.open if is_gzipped(path) else open
    return opener(path, "rt", encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")
