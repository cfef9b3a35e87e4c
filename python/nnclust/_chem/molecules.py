"""Molecules as Morgan fingerprints, through RDKit, which is an extra."""

import itertools
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data.packed_bits import OrderedBits, require_same_radius
from .._data.rdkit import read_vectors
from .._data.text import suffix_of
from .._extras import require
from .._parameters import whole
from .._threads import thread_count
from .files import MOLECULE_SUFFIXES, Record, read_records

_BATCH = 2000  # RDKit's molecules take tens of kilobytes each
_LARGEST_RADIUS, _MOST_BITS = 100, 2**20


class Molecules(OrderedBits):
    """What `read_molecules` gives: fingerprints that every function takes, with their names.

    ``a + b`` joins two that were read with the same radius and bits.

    Attributes
    ----------
    names, lines
        For each molecule, its name, which may be empty, and its line in the file.
    radius
        Of the Morgan fingerprints.
    unparsed
        The line and the first text of each record that RDKit could not read.
    """

    def __init__(
        self,
        bits: OrderedBits,
        names: NDArray[Any],
        lines: NDArray[np.int64],
        unparsed: list[tuple[int, str]],
        radius: int | None = None,
    ) -> None:
        super().__init__(bits.rows, bits.shape[1])
        self.names, self.lines, self.unparsed, self.radius = names, lines, unparsed, radius

    def __getitem__(self, selection: Any) -> Molecules:
        """The molecules that a slice, a mask or an array of indices selects."""
        rows = np.atleast_1d(np.arange(len(self))[selection])
        return Molecules(
            OrderedBits(self.rows[rows], self.shape[1]),
            self.names[rows],
            self.lines[rows],
            [],
            self.radius,
        )

    def __add__(self, other: Molecules) -> Molecules:
        if not isinstance(other, Molecules):
            return NotImplemented
        require_same_radius(self, other)
        if self.shape[1] != other.shape[1]:
            raise ValueError(
                f"fingerprints of {self.shape[1]} and of {other.shape[1]} bits cannot be joined"
            )
        rows, names, lines = (
            np.concatenate([getattr(self, part), getattr(other, part)])
            for part in ("rows", "names", "lines")
        )
        radius = other.radius if self.radius is None else self.radius
        return Molecules(
            OrderedBits(rows, self.shape[1]), names, lines, self.unparsed + other.unparsed, radius
        )

    def __repr__(self) -> str:
        return f"Molecules({len(self)} fingerprints of {self.shape[1]} bits)"


def read_molecules(
    source: str | os.PathLike[str] | Iterable[str],
    radius: int = 2,
    bits: int = 2048,
    *,
    encoding: str = "utf-8",
    n_jobs: int | None = -1,
) -> Molecules:
    """Morgan fingerprints from a SMILES or SD file, gzipped or not, or from a sequence of SMILES.

    What does not parse is left out, with a warning that gives its line. For a sequence, ``lines``
    holds each molecule's position in it, from 0, and ``names`` its SMILES.

    Parameters
    ----------
    radius, bits
        The Morgan radius, and the length that fingerprints are folded to. The defaults give ECFP4.
    encoding
        Of the file's text.
    n_jobs
        Threads for the fingerprints; -1 is every core.
    """
    if isinstance(source, str | os.PathLike):
        if suffix_of(Path(source)) not in MOLECULE_SUFFIXES:
            raise ValueError(
                f"{source} is not named .smi or .sdf; for a table, pass its SMILES column"
            )
        records, place = read_records(Path(source), encoding), "line"
    else:
        texts = (text.strip() if isinstance(text, str) else "" for text in source)
        records, place = (Record(at, text, text, {}) for at, text in enumerate(texts)), "position"
    molecules = fingerprint(records, radius, bits, n_jobs)
    if molecules.unparsed:
        first = ", ".join(f"{place} {line} ({text!r})" for line, text in molecules.unparsed[:3])
        warnings.warn(
            f"left out {len(molecules.unparsed):,} that did not parse, from {first}; see .unparsed",
            stacklevel=2,
        )
    return molecules


def fingerprint(records: Iterable[Record], radius: int, bits: int, n_jobs: int | None) -> Molecules:
    if not (
        0 <= whole("radius", radius) <= _LARGEST_RADIUS and 0 < whole("bits", bits) <= _MOST_BITS
    ):
        raise ValueError(
            f"radius={radius} must be from 0 to {_LARGEST_RADIUS}, "
            f"and bits={bits} from 1 to {_MOST_BITS}"
        )
    generators = require("rdkit.Chem.rdFingerprintGenerator", "rdkit", "reading molecules")
    morgan = generators.GetMorganGenerator(radius=radius, fpSize=bits)
    threads = thread_count(n_jobs)
    parts, names, lines, unparsed = [], [], [], []
    for batch in itertools.batched(records, _BATCH, strict=False):
        parsed = []
        for record, molecule in zip(batch, _parse(batch), strict=True):
            if molecule is None or not molecule.GetNumAtoms():
                unparsed.append((record.line, record.text.partition("\n")[0][:80]))
            else:
                parsed.append(molecule)
                names.append(record.name)
                lines.append(record.line)
        if parsed:
            vectors = morgan.GetFingerprints(parsed, numThreads=threads)
            parts.append(read_vectors(vectors, type(vectors[0]))[0].rows)
    if not parts:
        cause = f" that parse; the first text is {unparsed[0][1]!r}" if unparsed else ""
        raise ValueError(f"there are no molecules{cause}")
    return Molecules(
        OrderedBits(np.concatenate(parts), bits),
        np.array(names, object),
        np.array(lines),
        unparsed,
        radius,
    )


def _parse(records: Iterable[Record]) -> list[Any]:
    chem = require("rdkit.Chem", "rdkit", "reading molecules")
    base = require("rdkit.rdBase", "rdkit", "reading molecules")
    with base.BlockLogs():
        return [
            (chem.MolFromMolBlock if "\n" in text else chem.MolFromSmiles)(text)
            for _, text, _, _ in records
        ]
