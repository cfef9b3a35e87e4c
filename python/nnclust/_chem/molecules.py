"""Molecules as Morgan fingerprints, through RDKit, which is an extra."""

import functools
import itertools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data.packed_bits import OrderedBits, PackedBits, require_same_kind
from .._data.rdkit import read_vectors
from .._data.text import suffix_of
from .._errors import InputError
from .._extras import require
from .._parameters import flag, whole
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
    smiles
        Of each molecule, as it was compared; None in a pickle from release 0.1.
    radius, chirality
        Of the Morgan fingerprints.
    unparsed
        The line and the first text of each record that RDKit could not read.
    """

    smiles: NDArray[Any] | None = None
    keep_salts = True  # as in release 0.1

    def __init__(
        self,
        bits: OrderedBits,
        names: NDArray[Any],
        lines: NDArray[np.int64],
        unparsed: list[tuple[int, str]],
        radius: int | None = None,
        chirality: bool = False,
        smiles: NDArray[Any] | None = None,
        keep_salts: bool = False,
    ) -> None:
        super().__init__(bits.rows, bits.shape[1])
        self.names, self.lines, self.unparsed, self.radius = names, lines, unparsed, radius
        self.chirality, self.smiles, self.keep_salts = chirality, smiles, keep_salts

    def __getitem__(self, selection: Any) -> Molecules:
        """The molecules that a slice, a mask or an array of indices selects."""
        rows = np.atleast_1d(np.arange(len(self))[selection])
        return Molecules(
            OrderedBits(self.rows[rows], self.shape[1]),
            self.names[rows],
            self.lines[rows],
            [],
            self.radius,
            self.chirality,
            None if self.smiles is None else self.smiles[rows],
            self.keep_salts,
        )

    def __add__(self, other: Molecules) -> Molecules:
        if not isinstance(other, Molecules):
            return NotImplemented
        require_same_kind(self, other)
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
            OrderedBits(rows, self.shape[1]),
            names,
            lines,
            self.unparsed + other.unparsed,
            radius,
            self.chirality,
            None
            if self.smiles is None or other.smiles is None
            else np.append(self.smiles, other.smiles),
            self.keep_salts,
        )

    def __repr__(self) -> str:
        return f"Molecules({len(self)} fingerprints of {self.shape[1]} bits)"


def read_molecules(
    source: str | os.PathLike[str] | Iterable[Any],
    radius: int = 2,
    bits: int = 2048,
    *,
    chirality: bool = False,
    keep_salts: bool = False,
    encoding: str = "utf-8",
    n_jobs: int | None = -1,
) -> Molecules:
    """Morgan fingerprints from a SMILES or SD file, gzipped or not, or from a sequence of SMILES
    or of RDKit's molecules.

    What does not parse is left out, with a warning that gives its line. For a sequence, ``lines``
    holds each molecule's position in it, from 0, and ``names`` its SMILES or its own name.

    Parameters
    ----------
    radius, bits
        The Morgan radius, and the length that fingerprints are folded to. The defaults give ECFP4.
    chirality
        Tell stereoisomers apart.
    keep_salts
        Take each record whole. By default, one of several fragments is compared as its parent:
        without known salts and solvents, the largest organic fragment, neutralised.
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
        records, place = _records_of(source), "position"
    chirality, keep_salts = flag("chirality", chirality), flag("keep_salts", keep_salts)
    molecules = fingerprint(records, radius, bits, chirality, keep_salts, n_jobs)
    if molecules.unparsed:
        first = ", ".join(f"{place} {line} ({text!r})" for line, text in molecules.unparsed[:3])
        warnings.warn(
            f"left out {len(molecules.unparsed):,} that did not parse, from {first}; see .unparsed",
            stacklevel=2,
        )
    return molecules


def _records_of(items: Iterable[Any]) -> Iterator[Record]:
    for at, item in enumerate(items):
        if hasattr(item, "GetNumAtoms"):
            yield Record(at, "", item.GetProp("_Name") if item.HasProp("_Name") else "", {}, item)
        else:
            text = item.as_py() if hasattr(item, "as_py") else item
            text = text.strip() if isinstance(text, str) else ""
            yield Record(at, text, text, {})


def smiles_of(molecules: Any) -> list[str]:
    """Of `Molecules`, or of a sequence of RDKit's molecules."""
    if isinstance(molecules, Molecules) and molecules.smiles is not None:
        return list(molecules.smiles)
    if isinstance(molecules, PackedBits) or not any(
        hasattr(one, "GetNumAtoms") for one in molecules
    ):
        raise TypeError(
            "fingerprints alone do not show their molecules; read them with read_molecules"
        )
    to_smiles = require("rdkit.Chem", "rdkit", "reading molecules").MolToSmiles
    return [to_smiles(one) if hasattr(one, "GetNumAtoms") else "" for one in molecules]


def fingerprint_all(items: Iterable[Any]) -> Molecules:
    """For SMILES or molecules that are passed as the data, where each row must get a label."""
    molecules = fingerprint(_records_of(items))
    if molecules.unparsed:
        row, text = molecules.unparsed[0]
        raise InputError(
            f"is no molecule that RDKit reads ({text!r}); drop that row, or use read_molecules", row
        )
    return molecules


def fingerprint(
    records: Iterable[Record],
    radius: int = 2,
    bits: int = 2048,
    chirality: bool = False,
    keep_salts: bool = False,
    n_jobs: int | None = -1,
) -> Molecules:
    if not (
        0 <= whole("radius", radius) <= _LARGEST_RADIUS and 0 < whole("bits", bits) <= _MOST_BITS
    ):
        raise ValueError(
            f"radius={radius} must be from 0 to {_LARGEST_RADIUS}, "
            f"and bits={bits} from 1 to {_MOST_BITS}"
        )
    generators = require("rdkit.Chem.rdFingerprintGenerator", "rdkit", "reading molecules")
    morgan = generators.GetMorganGenerator(radius=radius, fpSize=bits, includeChirality=chirality)
    threads = thread_count(n_jobs)
    to_smiles = require("rdkit.Chem", "rdkit", "reading molecules").MolToSmiles
    parts, names, smiles, lines, unparsed = [], [], [], [], []
    for batch in itertools.batched(records, _BATCH, strict=False):
        parsed = []
        for record, molecule in zip(batch, _parse(batch, keep_salts), strict=True):
            if molecule is None or not molecule.GetNumAtoms():
                unparsed.append((record.line, record.text.partition("\n")[0][:80]))
            else:
                parsed.append(molecule)
                names.append(record.name)
                is_own = record.text and "." not in record.text and "\n" not in record.text
                smiles.append(record.text if is_own else to_smiles(molecule))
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
        chirality,
        np.array(smiles, object),
        keep_salts,
    )


def _parse(records: Iterable[Record], keep_salts: bool) -> list[Any]:
    chem = require("rdkit.Chem", "rdkit", "reading molecules")
    base = require("rdkit.rdBase", "rdkit", "reading molecules")

    def parse(record: Record) -> Any:
        if record.molecule is None and "\n" not in record.text:
            molecule = chem.MolFromSmiles(record.text)
            if "." not in record.text:
                return molecule
        elif (molecule := record.molecule) is None:
            molecule = chem.MolFromMolBlock(record.text, strictParsing=False)
        elif molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():  # as the parsers do
            molecule = chem.RemoveHs(molecule)
        if keep_salts or molecule is None or len(chem.GetMolFrags(molecule)) < 2:
            return molecule
        for step in _steps_to_parent():
            molecule = step(molecule)
        return None if chem.SanitizeMol(molecule, catchErrors=True) else molecule

    with base.BlockLogs():
        return list(map(parse, records))


@functools.cache
def _steps_to_parent() -> list[Callable[[Any], Any]]:
    """Known salts go first, since one such as tosylate can be larger than its parent."""
    tools = require("rdkit.Chem.MolStandardize.rdMolStandardize", "rdkit", "reading molecules")
    salts = require("rdkit.Chem.SaltRemover", "rdkit", "reading molecules").SaltRemover()
    return [
        functools.partial(salts.StripMol, dontRemoveEverything=True),
        tools.FragmentRemover().remove,
        tools.LargestFragmentChooser(preferOrganic=True).choose,
        tools.Uncharger().uncharge,
    ]
