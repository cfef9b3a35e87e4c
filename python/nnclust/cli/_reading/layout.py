"""Finds, in a text file's first lines, its separator, its header and where its rows begin."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._data.names import COMMENT_MARKS
from ..._table.text import BLANKS, marks_that_fit

type Row = list[str]

_RULE = re.compile(r":?-+(\+-+)*:?")
_MOST_LINES_ABOVE_A_RULE = 10


class Layout(NamedTuple):
    separator: str  # a space stands for any run of spaces and tabs
    names: list[str]  # "" where the header has none; "1", "2", ... without a header
    first_line: int  # of the rows, from 0
    sample: list[Row]


def _is_comment(line: str) -> bool:
    return line.lstrip()[:1] in COMMENT_MARKS  # so is a blank line


def _is_number(cell: str) -> bool:
    return bool(marks_that_fit(cell))


def _is_filled(cell: str) -> bool:
    return cell.lower() not in BLANKS


def _without_rule(sample: dict[int, Row]) -> dict[int, Row]:
    """Databases and Markdown draw dashes under each name. Dashes that come again are values."""
    for above, line in itertools.islice(itertools.pairwise(sample), _MOST_LINES_ABOVE_A_RULE):
        row, marks = sample[line], set(filter(None, sample[line]))
        is_drawn = any("---" in mark for mark in marks) and all(map(_RULE.fullmatch, marks))
        if is_drawn and all(
            cell or not name for cell, name in zip(row, sample[above], strict=False)
        ):
            others = {at: other for at, other in sample.items() if at != line}
            return sample if any(map(marks.intersection, others.values())) else others
    return sample


def read_head(lines: Iterable[str]) -> list[str]:
    """The comments and then 200 lines, or as few as twenty if they are long."""
    head, count, size = [], 0, 0
    for line in lines:
        head.append(line)
        if line.strip() and (count or not _is_comment(line) or len(head) > 100_000):
            count, size = count + 1, size + len(line)
        if count >= 200 or (count >= 20 and size > 20_000):
            break
    return head


def records(
    lines: Iterable[str], separator: str, offset: int = 0, strict: bool = True
) -> Iterator[tuple[int, Row]]:
    """Each row that is not a blank line, with the number of its first line."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:  # the csv module takes no space after a closing quote
        padding = re.compile(f'" +(?={re.escape(separator)}|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    lines, again = itertools.tee(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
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


def _usual_width(rows: Iterable[Row]) -> tuple[int, int]:
    """How many rows have it, and the width."""
    return max(((count, width) for width, count in Counter(map(len, rows)).items()), default=(0, 0))


def _find_separator(lines: list[str], decimal: str | None) -> str:
    """The mark that gives the most rows one width. Spaces come last, since text holds them too."""
    samples = {mark: list(_sample(lines, mark).values()) for mark in "\t;|, "}
    widths = {mark: _usual_width(rows) for mark, rows in samples.items()}
    fits = [mark for mark in "\t;|," if widths[mark][1] > 1]
    # Commas give way if they are decimal marks under another separator.
    for mark in {*fits, " "} - {","} if "," in fits else ():
        last = [cell for cell in samples[mark][-1] if "," in cell and re.search(r"\d,\d", cell)]
        if (widths[mark][1] > 1 or decimal == ",") and last and all(map(_is_number, last)):
            fits = [other for other in fits if other != ","]
    best = [mark for mark in fits if widths[mark][0] == max(widths[one][0] for one in fits)]
    if len(best) > 1:
        raise ValueError(
            f"both {best[0]!r} and {best[1]!r} could separate the cells; name one with --separator"
        )
    is_aligned = widths[" "][1] > 1 and any(map(_is_number, samples[" "][-1]))
    return best[0] if best else " " if is_aligned else ";" if decimal == "," else ","


def find_layout(
    head: list[str], separator: str | None, header: bool | None, decimal: str | None
) -> Layout:
    comments = next((at for at, line in enumerate(head) if not _is_comment(line)), 0)
    separator = separator or _find_separator(head[comments:], decimal)
    sample = _without_rule(_sample(head[comments:], separator, comments))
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
            f"{rows[0][0]!r} is either a title or a header with too few names; add --no-header if "
            "it is a title, --decimal , if the commas are decimal, or else --separator"
        )
    above = titles + (names is not None)
    if above == len(rows):
        raise ValueError("there are no rows below the header")
    first_line = list(sample)[above] - 1
    if not titles or names is not None:  # an empty row before the first may be a row of the data
        while first_line > comments and not _sample(head[first_line - 1 : first_line], separator):
            first_line -= 1
    width = _usual_width(rows[above:])[1]
    if names is None and header is not False:
        names = _names_in_comment(head[:comments], separator, width)
    return Layout(separator, names or list(map(str, range(1, width + 1))), first_line, rows[above:])


def _is_row(line: str, separator: str, below: Row) -> bool:
    row = _sample([line], separator).get(1, [""])
    are_numbers = list(map(_is_number, row))
    is_like_below = any(are_numbers) and are_numbers == list(map(_is_number, below))
    return is_like_below and bool(row[0].strip(COMMENT_MARKS))


def _names_in_comment(comments: list[str], separator: str, width: int) -> Row | None:
    """In the last, as ``numpy.savetxt`` writes them."""
    last = "".join([line for line in comments if line.strip()][-1:])
    names = _sample([last.lstrip("# ") if separator == " " else last], separator).get(1, [])
    return names if len(names) == width and not any(map(_is_number, names)) else None


def _count_titles(rows: list[Row]) -> int:
    """A title fills few cells, or stands above names that it does not line up with."""
    sizes = [sum(map(bool, row)) for row in rows]
    usual, has_numbers = sorted(sizes)[len(sizes) // 2], any(map(_is_number, rows[-1]))
    for at, (row, below) in enumerate(itertools.pairwise(rows)):
        is_above_names = has_numbers and sizes[at + 1] >= usual and not any(map(_is_number, below))
        is_unlike = len(row) != len(below) or sizes[at] < sizes[at + 1]
        is_short = 2 * sizes[at] <= usual if row[0] else 2 * sizes[at] < usual
        is_short = is_short and (sizes[at] == 1 or len(row) < usual)  # and not a row with gaps
        is_title = is_short or (is_above_names and is_unlike) or row[0].startswith("sep=")
        if _is_number(row[0]) or not is_title:
            return at
    return len(rows) - 1


def _header(first: Row, body: list[Row], header: bool | None) -> Row | None:
    """The names, if the first row holds them."""
    # R leaves out the name above its row names.
    is_one_short = bool(body) and all(len(row) == len(first) + 1 and row[-1] for row in body)
    if is_one_short and all(first) and (header or not any(map(_is_number, first))):
        first = ["", *first]
    if header is None and (header := _is_header(first, body)) is None:
        raise ValueError(
            f"cannot tell whether the first row ({', '.join(first[:5])}) names the columns; "
            "add --header or --no-header"
        )
    return first if header else None


def _is_header(first: Row, body: list[Row]) -> bool | None:
    """By the cells above columns of numbers. None if it could be either."""
    pairs = list(zip(first[:100], itertools.zip_longest(*body, fillvalue=""), strict=False))
    tops = [
        top
        for top, cells in pairs
        if top and 2 * sum(map(_is_number, cells[:20])) > sum(map(_is_filled, cells[:20]))
    ]
    if not body:
        return not any(map(_is_number, first))
    if not tops:  # in a table of categories, a row's values come again
        return None if pairs and all(top in cells for top, cells in pairs) else True
    if not any(map(_is_number, tops)):  # "Na" beside other names is sodium
        return any(map(_is_filled, tops)) or None
    if not all(map(_is_number, filter(_is_filled, tops))):
        return None
    # pandas names columns 0, 1, 2, and people name them by year.
    counts_up = all(map(str.isdecimal, tops)) and all(
        int(a) + 1 == int(b) for a, b in itertools.pairwise(tops)
    )
    is_axis = _is_axis(
        [(top, cells) for top, cells in pairs if top in tops and any(map(_is_number, cells))]
    )
    if (counts_up or is_axis) and not first[0]:
        return True
    return None if is_axis or (counts_up and (tops[0] == "0" or len(tops) > 1)) else False


def _is_axis(pairs: list[tuple[str, tuple[str, ...]]]) -> bool:
    """Wavelengths or doses as names: they run one way, and mostly lie beyond the values below."""
    try:
        tops = [float(top.replace(",", ".")) for top, _ in pairs]
        columns = [
            [float(c.replace(",", ".")) for c in cells if _is_number(c)] for _, cells in pairs
        ]
    except ValueError:
        return False
    beyond = sum(not min(own) <= top <= max(own) for top, own in zip(tops, columns, strict=True))
    runs_one_way = sorted(set(tops)) in (tops, tops[::-1])
    return len(tops) > 2 and len(columns[0]) > 9 and runs_one_way and 2 * beyond > len(tops)
