"""chemfp's FPS format: header lines that start with "#", then a hex fingerprint, a tab and an
identifier on each line."""

import argparse
import binascii
from collections.abc import Iterable

import numpy as np

from ..._data.packed_bits import OrderedBits
from ..._data.text import open_text
from .._dataset import Dataset

# FPS puts bit 0 in a byte's lowest place, and NumPy in its highest.
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def read_fps(options: argparse.Namespace) -> Dataset:
    with open_text(options.file, options.encoding) as lines:
        return parse_fps(lines)


def parse_fps(lines: Iterable[str]) -> Dataset:
    packed = bytearray()
    ids: list[str] = []
    bits = width = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line.startswith("#"):
            key, _, value = line[1:].strip().partition("=")
            if key == "num_bits":
                bits = _declared_bits(value, bits or 8 * width, bool(ids), number)
                width = -(-bits // 8)
            continue
        digits, tab, rest = line.rstrip("\r\n").partition("\t")
        if not tab:
            raise ValueError(f"line {number} has no tab between the fingerprint and its identifier")
        try:
            row = binascii.unhexlify(digits.strip())
        except ValueError:
            raise ValueError(f"line {number}: the fingerprint is not pairs of hex digits") from None
        width = width or len(row)
        if len(row) != width or not row:
            raise ValueError(
                f"line {number}: the fingerprint has {len(row)} bytes, not {width or 'one or more'}"
            )
        if bits % 8 and row[-1] >> bits % 8:
            raise ValueError(f"line {number}: a bit is set beyond num_bits={bits}")
        packed += row
        ids.append(rest.partition("\t")[0].rstrip())
    if not ids:
        raise ValueError("there are no fingerprints")
    X = OrderedBits(
        np.frombuffer(packed.translate(_REVERSED), np.uint8).reshape(-1, width), bits or 8 * width
    )
    return Dataset(X, [f"fingerprints of {X.shape[1]} bits"], id_name="id", ids=ids)


def _declared_bits(text: str, so_far: int, has_rows: bool, number: int) -> int:
    """Files that were joined end to end repeat the header, which must then agree."""
    bits = int(text) if text.strip().isdecimal() and len(text) < 12 else 0
    if bits == 0:
        raise ValueError(f"line {number}: num_bits={text!r} is not a positive integer")
    if has_rows and bits != so_far:
        raise ValueError(f"line {number}: num_bits={bits}, but earlier fingerprints have {so_far}")
    return bits
