"""Splits SMILES and SD files into records, each with its line. RDKit parses them later."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .._data.text import open_text, suffix_of

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can", ".cxsmiles")
SD_SUFFIXES = (".sdf", ".sd", ".mol")
MOLECULE_SUFFIXES = (*SMILES_SUFFIXES, *SD_SUFFIXES)
_MOST_TITLES = 10
_SMILES_LINE = re.compile(r"([^\s,;]*(?: \|[^|]*\|)?)[\s,;]*([^\t]*)")  # CXSMILES ends in |...|
_DATA_ITEM = re.compile(r"^>.*?<(.*?)>.*\n((?:.+\n?)*)", re.MULTILINE)


class Record(NamedTuple):
    line: int
    text: str  # a SMILES, or a block of several lines
    name: str
    fields: dict[str, str]


def is_smiles_name(name: str) -> bool:
    """Such as SMILES, canonical_smiles or IsomericSMILES."""
    return (
        re.fullmatch(r"\W*((canonical|isomeric|\w+_)\s?)?(cx)?smiles\W*", name, re.IGNORECASE)
        is not None
    )


def read_records(path: Path, encoding: str) -> Iterator[Record]:
    with open_text(path, encoding) as file:
        yield from (_sd_records if suffix_of(path) in SD_SUFFIXES else _smiles_records)(file)


def _sd_records(file: Iterable[str]) -> Iterator[Record]:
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
        if any(map(is_smiles_name, names)) and not (
            line.startswith("#") and len(names) > 2 and not separator
        ):
            yield from _named_columns(itertools.chain(head[at + 1 :], lines), names, separator)
            return
    for number, line in itertools.chain(head, lines):
        match = _SMILES_LINE.match(line.strip().replace('"', ""))
        if match and not match[1].startswith("#"):
            yield Record(number, match[1], match[2].strip(" ,;"), {})


def _named_columns(
    lines: Iterable[tuple[int, str]], names: list[str], separator: str | None
) -> Iterator[Record]:
    smiles = next(filter(is_smiles_name, names))
    others = [name for name in names if name != smiles]
    for number, line in lines:
        if not line.startswith("#") or names[0] != smiles:
            cells = _cells(line, separator, len(names) - 1)
            fields = dict(zip(names, cells + [""] * len(names), strict=False))
            text = fields.pop(smiles)
            yield Record(number, text, fields[others[0]] if others else "", fields)


def _cells(line: str, separator: str | None, splits: int = -1) -> list[str]:
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if separator
        else line.split(None, splits)
    )
    return [cell.strip() for cell in cells]
