"""Molecules from their own files, or from a table's column of SMILES."""

import argparse
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..._chem.files import Record, read_records, require_decoded
from ..._chem.molecules import fingerprint
from .._dataset import Dataset, Table

if TYPE_CHECKING:
    from ..._table.columns import Column

_MOST_REPORTED = 100


def read_molecule_file(options: argparse.Namespace) -> Dataset:
    seen: list[Record] = []

    def records() -> Iterator[Record]:
        for record in read_records(options.file, options.encoding):
            # A SMILES is kept for --keep-columns; an SD block would only take memory.
            seen.append(record._replace(text="" if "\n" in record.text else record.text))
            yield record

    data = _fingerprinted(records(), options)
    data.is_placed = np.isin([record.line for record in seen], data.X.lines)
    data.notes += _unparsed_notes(f"line {line}: {text!r}" for line, text in data.X.unparsed)
    names = dict.fromkeys(name for record in seen for name in record.fields)
    columns = [(name, [record.fields.get(name, "") for record in seen]) for name in names]
    if any(record.text for record in seen):
        columns.insert(0, ("smiles", [record.text for record in seen]))
    data.name_and_keep(columns, options)
    if options.id is None and any(record.name for record in seen):
        data.name_rows("id", [record.name for record in seen])
        data.others = [column for column in data.others if column[1] != data.ids]
    for cells in (data.ids, *(cells for _, cells in data.others)):
        require_decoded(cells, options.encoding)
    return data


def read_smiles_column(table: Table, column: Column, options: argparse.Namespace) -> Dataset:
    from ..._table.arrow import texts_of

    texts = (" ".join(text.split()) for text in texts_of(column.cells))
    data = _fingerprinted((Record(row, text, "", {}) for row, text in enumerate(texts)), options)
    data.is_placed = np.isin(np.arange(len(table.cells)), data.X.lines)
    data.notes[0] += f", from the column {column.name!r}"
    data.notes += _unparsed_notes(
        f"{table.place_of(row)}: {text!r}" for row, text in data.X.unparsed
    )
    return data


def _fingerprinted(records: Iterable[Record], options: argparse.Namespace) -> Dataset:
    molecules = fingerprint(
        records,
        options.radius,
        options.bits,
        options.chirality,
        options.keep_salts,
        options.parameters.get("n_jobs", -1),
    )
    kind = (
        f"radius {options.radius} and {options.bits} bits" + ", with chirality" * options.chirality
    )
    return Dataset(molecules, [f"Morgan fingerprints of {kind}"])


def _unparsed_notes(places: Iterable[str]) -> list[str]:
    notes = [f"did not parse, and is in no cluster: {place}" for place in places]
    if len(notes) > _MOST_REPORTED:
        return [*notes[:_MOST_REPORTED], f"and so for {len(notes) - _MOST_REPORTED:,} more"]
    return notes
