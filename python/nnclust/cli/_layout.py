"""Finds, in a text file's first lines, its separator, its header and where its rows begin."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .._chem.files import is_smiles_name
from ._cells import (
    decimal_mark,
    is_blank,
    is_grouped_number,
    is_meant_as_number,
    is_number,
    is_numeric_column,
)

COMMENT_MARKS = "#%@"
_ALIGNED = "  "  # as a separator: any run of spaces and tabs
_ARFF_NAME = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|\S+)""", re.IGNORECASE)

type Row = list[str]


@dataclass
class Layout:
    separator: str
    decimal: str
    names: list[str]
    first_line: int  # of the rows, from 0
    columns: list[list[str]]  # a sample of each
    end_of_numbers: int  # the columns from here on are not numeric

    @property
    def is_aligned(self) -> bool:
        return self.separator == _ALIGNED


def _is_comment(line: str) -> bool:
    return line.lstrip()[:1] in COMMENT_MARKS  # so is a blank line


def read_head(lines: Iterable[str]) -> list[str]:
    """The comments and then a thousand lines, or as few as twenty if they are long."""
    head, count, size = [], 0, 0
    for line in lines:
        head.append(line)
        if line.strip() and (count or not _is_comment(line) or len(head) > 100_000):
            count, size = count + 1, size + len(line)
        if count >= 1000 or (count >= 20 and size > 100_000):
            break
    return head


def records(
    lines: Iterable[str], separator: str, offset: int = 0, strict: bool = True
) -> Iterator[tuple[int, Row]]:
    """Each row that is not a blank line, with the number of its first line."""
    if separator == _ALIGNED:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator != " ":  # the csv module takes no space after a closing quote
        padding = re.compile(f'" +(?=[{separator}]|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    lines, again = itertools.tee(lines)
    reader = csv.reader(
        lines, delimiter=separator[0], skipinitialspace=separator != " ", strict=strict
    )
    read = 0
    try:
        for row in reader:
            text = "".join(itertools.islice(again, reader.line_num - read))
            if len(row) > 1 or text.strip():
                yield offset + read + 1, row
            read = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"line {offset + read + 1} has a quote that is not closed ({error})"
        ) from None


def _sample(lines: list[str], separator: str, offset: int = 0) -> dict[int, Row]:
    rows = records(lines, separator, offset, strict=False)
    return {line: [cell.strip() for cell in row] for line, row in rows if "".join(row).strip()}


def find_layout(head: list[str], header: bool | None, decimal: str | None) -> Layout:
    comments = next((at for at, line in enumerate(head) if not _is_comment(line)), 0)
    separator = _choose_separator(head[comments:], decimal)
    sample = _sample(head[comments:], separator, comments)
    if not sample:
        raise ValueError("the file is empty")
    # Identifiers such as "#1" start like comments.
    while comments and _is_row(head[comments - 1], separator, sample[min(sample)]):
        comments -= 1
        sample = _sample(head[comments : comments + 1], separator, comments) | sample

    rows = list(sample.values())
    titles = _count_titles(rows)
    names = _header(rows[titles], rows[titles + 1 :], header)
    if titles and names is None and header is None:
        raise ValueError(
            f"{rows[0][0]!r} is either a title or a header with too few names; "
            "add --no-header if it is a title, or --decimal , if the commas are decimal"
        )
    above = titles + (names is not None)
    body = rows[above:]
    if not body:
        raise ValueError("there are no rows below the header")
    first_line = list(sample)[above] - 1
    if not titles or names is not None:  # an empty row before the first may be a row of the data
        while first_line > comments and not _sample(head[first_line - 1 : first_line], separator):
            first_line -= 1

    columns = _columns(body, len(names or ()))
    is_numeric = list(map(is_numeric_column, columns))
    end = max((i + 1 for i, numeric in enumerate(is_numeric) if numeric), default=0)
    if names is None and header is not False:
        names = _names_in_comments(head[:comments], separator, len(columns))
    if names is None:
        names = [str(i + 1) for i in range(len(columns))]
    elif end > len(names) or (separator == _ALIGNED and max(map(len, body)) < len(names)):
        raise ValueError(
            f"the header has {len(names)} names, but the rows have {max(map(len, body))} cells; "
            "name each column, and put any name or cell that holds the separator in quotes"
        )
    numbers = itertools.chain.from_iterable(itertools.compress(columns, is_numeric))
    names = names + [""] * (len(columns) - len(names))
    return Layout(
        separator, decimal or decimal_mark(numbers, separator), names, first_line, columns, end
    )


def _columns(rows: list[Row], least: int = 0) -> list[list[str]]:
    """Cells past the usual length of a row are remarks, unless the header names them."""
    lengths = Counter(map(len, rows))
    width = max(least, max(lengths, key=lambda length: (lengths[length], length), default=0))
    return [[row[i] if i < len(row) else "" for row in rows] for i in range(width)]


def _choose_separator(lines: list[str], decimal: str | None) -> str:
    """The one that leaves the most digits in numbers, and then the most even rows."""
    lines = [line for line in lines if line.strip()][:100]
    for mark in (*";\t,|", _ALIGNED):  # molecules may come with no numbers to go by
        rows = _sample(lines[:10], mark).values()
        if any(len(row) > 1 and any(map(is_smiles_name, row)) for row in rows):
            return mark

    def merit(separator: str) -> tuple[int, int]:
        rows = list(_sample(lines, separator).values())
        numbers = "".join(
            cell for row in rows[-20:] for cell in row[:50] if is_meant_as_number(cell)
        )
        digits = len(re.sub(r"\D", "", numbers))
        return digits, max(Counter(map(len, rows)).values(), default=0)

    marks = [mark for mark in ";\t,|" if 2 * sum(mark in line for line in lines) >= len(lines)]
    if not marks or (marks == [","] and decimal == ","):
        marks.append(";")
    best = max(marks, key=merit)
    # Beside text, spaces are a last resort: they would find numbers in addresses.
    has_text = re.search("[a-df-zA-DF-Z]", "".join(lines[-20:][1:]))
    spaced = max([_ALIGNED, " "], key=merit)
    if best == "\t" and not has_text:
        return max([best, spaced], key=merit)
    return (
        spaced if merit(spaced)[0] > merit(best)[0] and not (has_text and merit(best)[0]) else best
    )


def _is_row(line: str, separator: str, below: Row) -> bool:
    row = next(iter(_sample([line], separator).values()), [""])
    if not row[0].strip(COMMENT_MARKS) or not any(map(is_number, row)):
        return False
    return list(map(is_number, row)) == list(map(is_number, below))


def _names_in_comments(comments: list[str], separator: str, width: int) -> list[str] | None:
    """As ARFF declares them, or as ``numpy.savetxt`` writes them in the last comment."""
    names = [match[1].strip("'\"") for line in comments if (match := _ARFF_NAME.match(line))]
    last = "".join([line for line in comments if line.strip()][-1:])
    if separator.startswith(" "):
        last = last.lstrip().lstrip(COMMENT_MARKS).lstrip()
    names = names or next(iter(_sample([last], separator).values()), [])
    return names if len(names) == width and not any(map(is_number, names)) else None


def _count_titles(rows: list[Row]) -> int:
    sizes = [sum(map(bool, row)) for row in rows]
    usual = sorted(sizes)[len(sizes) // 2]
    for at, (row, below) in enumerate(itertools.pairwise(rows)):
        is_above_names = sizes[at + 1] >= usual and not any(map(is_number, below))
        is_other_size = 2 * sizes[at] <= usual or (sizes[at] != usual and is_above_names)
        if not row[0] or is_number(row[0]) or not (is_other_size or row[0].startswith("sep=")):
            return at
    return len(rows) - 1


def _header(first: Row, body: list[Row], header: bool | None) -> Row | None:
    """The names, if the first row holds them."""
    if header is False:
        return None
    # R leaves out the name above its row names.
    is_one_short = bool(body) and all(len(row) == len(first) + 1 and row[-1] for row in body)
    if is_one_short and all(first) and (header or not any(map(is_number, first))):
        first = ["", *first]
    return first if header or _is_header(first, body) else None


def _is_header(first: Row, body: list[Row]) -> bool:
    is_numeric = list(map(is_numeric_column, _columns(body)))
    tops = [cell for cell in itertools.compress(first, is_numeric) if cell]
    are_numbers = [is_number(cell) or is_grouped_number(cell) for cell in tops]
    if not any(is_numeric):
        return not any(map(is_number, first))
    # "Na" beside other names is sodium; "NA" throughout is a row of missing values.
    are_all_missing = bool(tops) and all(map(is_blank, tops))
    if not any(are_numbers) and not are_all_missing:
        return True
    if all(are_numbers):
        # pandas names columns 0, 1, 2, and people name them by year.
        counts_up = all(map(str.isdecimal, tops)) and all(
            int(a) + 1 == int(b) for a, b in itertools.pairwise(tops)
        )
        if counts_up and not first[0]:
            return True
        if not (counts_up and (tops[0] == "0" or len(tops) > 1)):
            return False
    raise ValueError(
        f"cannot tell whether the first row ({', '.join(first[:5])}) names the columns; "
        "add --header or --no-header"
    )
