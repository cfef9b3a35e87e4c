"""The container of a model file: NumPy's npz, with one JSON text among its arrays."""

import json
import math
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .replacing import replacing

type Arrays = dict[str, NDArray[Any]]

FORMAT = 1
_CONTENTS = "nnclust"


class LaterFormatError(ValueError):
    """The file is sound, but this release is too old for it."""


def write_archive(path: Path, model: Any, arrays: Arrays) -> None:
    from .. import __version__

    text = json.dumps({"format": FORMAT, "release": __version__, "model": model}, allow_nan=False)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(
            file,
            allow_pickle=False,
            **{_CONTENTS: np.frombuffer(text.encode(), np.uint8)},
            **arrays,
        )


def read_archive(path: Path) -> tuple[Any, Arrays]:
    """No array is given more memory than it takes in the file, and ZIP checks each one's CRC."""
    with zipfile.ZipFile(path) as archive:
        entries = {entry.filename.removesuffix(".npy"): entry for entry in archive.infolist()}
        if sum(entry.file_size for entry in entries.values()) > os.path.getsize(path):
            raise ValueError("its arrays claim more bytes than the file has")
        if _CONTENTS not in entries:
            raise ValueError("it has no list of contents")
        contents = json.loads(_read_array(archive, entries.pop(_CONTENTS)).tobytes())
        if contents["format"] != FORMAT:
            raise LaterFormatError(
                f"{path} is in format {contents['format']}, from nnclust {contents['release']}, "
                f"and this release reads format {FORMAT}; upgrade nnclust"
            )
        return contents["model"], {
            name: _read_array(archive, entry) for name, entry in entries.items()
        }


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(entry) as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if math.prod(shape) * max(dtype.itemsize, 1) != entry.file_size - file.tell():
            raise ValueError(f"the array {entry.filename} is not the size that it claims")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
