"""Splits SMILES and SD files into records, each with its line. RDKit parses them later."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .._data.names import is_smiles_name
from .._data.text import open_text, suffix_of
from .._extras import require

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can", ".cxsmiles")
SD_SUFFIXES = (".sdf", ".sd", ".mol")
MOLECULE_SUFFIXES = (*SMILES_SUFFIXES, *SD_SUFFIXES)
_MOST_TITLES = 10
_CX_BLOCK = re.compile(r" \|[^|]*\|(?!\S)")
_SMILES_LINE = re.compile(r'"?([^\s,;"]*(?: \|[^|]*\|)?)"?([\s,;]*)(.*)')
_DATA_ITEM = re.compile(r"^>[^<\n]*<(.*)>.*\n((?:[ \t]*\S.*\n?)*)", re.MULTILINE)


class Record(NamedTuple):
    line: int
    text: str  # a SMILES, or a block of several lines
    name: str
    fields: dict[str, str]
    molecule: Any = None  # RDKit's, in place of the text


def read_records(path: Path, encoding: str) -> Iterator[Record]:
    """A byte that is not in the encoding is an error only in an SD file's names, so that a stray
    one in a field that nobody reads does no harm."""
    is_sd = suffix_of(path) in SD_SUFFIXES
    with open_text(path, encoding, "replace" if is_sd else "strict") as file:
        for record in (sd_records if is_sd else _smiles_records)(file):
            require_decoded([record.name], encoding)
            yield record


def require_decoded(texts: Iterable[str], encoding: str) -> None:
    if any("\N{REPLACEMENT CHARACTER}" in text or "\0" in text for text in texts):
        raise UnicodeError(f"the text's encoding is not {encoding}")


def sd_records(file: Iterable[str]) -> Iterator[Record]:
    lines: list[str] = []
    for number, line in enumerate(itertools.chain(file, ["$$$$"]), 1):
        if not line.startswith("$$$$"):
            lines.append(line)
            continue
        # The counts are the fourth line, so blank lines before that are padding between records.
        counts = next(
            (at for at, own in enumerate(lines) if own.rstrip().endswith(("V2000", "V3000"))), 3
        )
        if counts > 3 and not "".join(lines[: counts - 3]).strip():
            lines = lines[counts - 3 :]
        if (text := "".join(lines)).strip():
            fields = {name: value.strip() for name, value in _DATA_ITEM.findall(text)}
            yield Record(number - len(lines), text, lines[0].strip(), fields)
        lines = []


def _smiles_records(file: Iterable[str]) -> Iterator[Record]:
    """A SMILES and then a name on each line; or columns, below a header that names the SMILES."""
    lines = (
        (number, line.rstrip("\n")) for number, line in enumerate(file, 1) if line.strip(" \t\n,;")
    )
    head = list(itertools.islice(lines, _MOST_TITLES))
    for at, (_, line) in reversed(list(enumerate(head))):
        separator = next((mark for mark in "\t,;" if mark in line), None)
        names = _cells(line.lstrip("# "), separator)
        if any(map(is_smiles_name, names)) and not _starts_with_molecule(line):
            head = head[at + 1 :]
            is_prose = line.startswith("#") and len(names) > 2 and not separator
            # In "Canonical SMILES", the space parts no columns.
            is_one_name = (
                not separator
                and not is_smiles_name(names[0])
                and any(_starts_with_molecule(below) for _, below in head[:1])
            )
            if len(names) > 1 and not (is_prose or is_one_name):
                yield from _named_columns(itertools.chain(head, lines), names, separator)
                return
            break
    for number, line in itertools.chain(head, lines):
        if not line.lstrip().startswith("#"):
            yield Record(number, *_smiles_and_name(line), {})


def _smiles_and_name(line: str) -> tuple[str, str]:
    """The name runs to the next tab, or to the next of the separator that came before it."""
    match = _SMILES_LINE.match(line.strip())
    assert match
    separator = next((mark for mark in "\t,;" if mark in match[2]), "\t")
    return match[1], next(iter(_cells(match[3].partition("\t")[0], separator)), "").strip(" ,;")


def _starts_with_molecule(line: str) -> bool:
    chem = require("rdkit.Chem", "rdkit", "reading molecules")
    with require("rdkit.rdBase", "rdkit", "reading molecules").BlockLogs():
        text = _smiles_and_name(line)[0]
        return bool(text) and chem.MolFromSmiles(text, sanitize=False) is not None


def _named_columns(
    lines: Iterable[tuple[int, str]], names: list[str], separator: str | None
) -> Iterator[Record]:
    smiles = next(filter(is_smiles_name, names))
    others = [name for name in names if name != smiles]
    for number, line in lines:
        if not line.startswith("#") or names[0] != smiles:
            # A CXSMILES block follows a space, but is part of the SMILES.
            block = None if separator else _CX_BLOCK.search(line)
            cells = _cells(
                line.replace(block[0], "", 1) if block else line, separator, len(names) - 1
            )
            fields = dict(zip(names, cells + [""] * len(names), strict=False))
            text = fields.pop(smiles) + (block[0] if block else "")
            yield Record(number, text, fields[others[0]] if others else "", fields)


def _cells(line: str, separator: str | None, splits: int = -1) -> list[str]:
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if separator
        else line.split(None, splits)
    )
    return [cell.strip() for cell in cells]
