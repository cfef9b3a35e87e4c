"""Judges a sample of cells: which are numbers, and how they are written."""

import csv
import re
from collections.abc import Sequence

_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
# Such as 1,234.5 or $12 or (3.2) or 45%: meant as numbers, so not to be passed over as text.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(]?[$€£]?\s?-?\d+([,.'\u2019\s]\d{2,3}(?=\D|$))*?([.,]\d+)?\s?[$€£%°]?[-)]?"
)
_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d(\d\d)?")
_THREE_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "?", "."}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def is_numeric_column(cells: Sequence[str]) -> bool:
    """Whether half or more of the cells that hold anything are meant as numbers."""
    filled = [cell for cell in cells if not is_blank(cell)][:200]
    numbers = sum(
        is_number(cell)
        or (len(cell) < 40 and bool(_DRESSED_NUMBER.fullmatch(cell)) and not _DATE.fullmatch(cell))
        for cell in filled
    )
    return 0 < len(filled) <= 2 * numbers


def split_cells(lines: list[str], separator: str) -> list[list[str]]:
    return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]


def choose_separator(lines: list[str], decimal: str | None) -> str:
    """The one that leaves the most digits in cells that are numbers; spaces as a last resort."""
    lines = lines[:100]

    def digits_in_numbers(separator: str) -> int:
        rows = split_cells(lines, separator)[-20:]
        return sum(len(cell) for row in rows for cell in row if is_number(cell))

    present = [mark for mark in ";\t,|" if 2 * sum(mark in line for line in lines) >= len(lines)]
    if not present or (present == [","] and decimal == ","):
        present += [";", " "]
    return max(present, key=digits_in_numbers)


def decimal_mark(rows: list[list[str]], is_numeric: list[bool], separator: str) -> str:
    numbers = [
        cell
        for row in rows
        for cell, keep in zip(row, is_numeric, strict=True)
        if keep and is_number(cell)
    ]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    # Only a cell that could not be grouping thousands is evidence.
    evidence = {
        mark: sum(not _THREE_DECIMALS.fullmatch(cell) for cell in cells)
        for mark, cells in marked.items()
    }
    if evidence[","] > evidence["."]:
        return ","
    doubtful = marked[","] or (marked["."] if separator == ";" else [])
    if doubtful and not evidence["."]:
        raise ValueError(
            f"the mark in {doubtful[0]} may be decimal or may group thousands; "
            f"add --decimal {doubtful[0][-4]} if it is decimal, and remove it if not"
        )
    return "."
