"""Judges a sample of cells: which are numbers, and how they are written."""

import itertools
import math
import re
from collections.abc import Iterable

_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
# Such as 1,234.5 or $12 or (3.2) or 45%: meant as numbers, so not to be passed over as text.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(]?[$€£]?\s?-?\d+([,.'\u2019\s]\d{2,3}(?=\D|$))*?([.,]\d+)?\s?[$€£%°]?[-)]?"
)
_GROUPED_NUMBER = re.compile(r"[-+]?\d{1,3}([,.'\u2019\s]\d{3})+([.,]\d+)?")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d(\d\d)?")
_THREE_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "?", "."}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_grouped_number(cell: str) -> bool:
    return _GROUPED_NUMBER.fullmatch(cell) is not None


def is_meant_as_number(cell: str) -> bool:
    return is_number(cell) or (
        len(cell) < 40 and bool(_DRESSED_NUMBER.fullmatch(cell)) and not _DATE.fullmatch(cell)
    )


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def parse_cell(cell: str) -> float:
    """NaN unless it is a plain number, true or false."""
    if is_number(cell) and "," not in cell:
        return float(cell)
    return {"true": 1.0, "false": 0.0}.get(cell.lower(), math.nan)


def is_numeric_column(cells: Iterable[str]) -> bool:
    """Whether half or more of the cells that hold anything are meant as numbers."""
    filled = list(itertools.islice(itertools.filterfalse(is_blank, cells), 200))
    return 0 < len(filled) <= 2 * sum(map(is_meant_as_number, filled))


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    numbers = list(filter(is_number, itertools.islice(cells, 20_000)))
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
