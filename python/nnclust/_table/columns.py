"""Reads one column as numbers, dates or categories, whichever it holds."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._errors import InputError
from . import text
from .arrow import Cells, as_text, holds_vectors, is_text, to_numpy, vectors_of

_FEW_VALUES = 12  # among so few, "5+" or "unknown" is one more category, and no typing error


@dataclass
class Levels:
    """A column's distinct texts, trimmed and in lower case, and each row's place among them."""

    texts: pa.Array
    spellings: pa.Array  # of each text, the one that sorts first
    codes: NDArray[np.int32]
    counts: NDArray[np.int64]

    def ranks(self) -> NDArray[np.int64]:
        """Of each row's text, in sorted order."""
        return to_numpy(pc.rank(self.texts)).astype(np.int64)[self.codes]

    def are_not(self, blanks: tuple[str, ...]) -> NDArray[np.bool_]:
        return ~to_numpy(pc.is_in(self.texts, pa.array(blanks, self.texts.type)))


class Column:
    """`mark` is the decimal mark of numbers that are written as text, if it is known."""

    def __init__(self, name: str, cells: Cells, position: int, mark: str | None = None) -> None:
        self.name, self.cells, self.position, self.mark = name, cells, position, mark

    @cached_property
    def kind(self) -> str:
        """One of "number", "date", "text" and "other"; a declared category is text."""
        own = self.cells.type
        if pa.types.is_dictionary(own):
            return "text"
        if pa.types.is_temporal(own):
            return "other" if pa.types.is_interval(own) else "date"
        if not is_text(own):
            return "other" if self._plain_numbers is None else "number"
        if self._plain_numbers is not None or self._is_mostly_numbers():
            return "number"
        return "date" if self.date_forms else "text"

    @cached_property
    def levels(self) -> Levels:
        cells = self.cells if pa.types.is_dictionary(self.cells.type) else as_text(self.cells)
        coded = pc.dictionary_encode(cells).unify_dictionaries()
        names = as_text(coded.chunk(0).dictionary).cast(pa.large_string())
        names = pc.fill_null(pa.concat_arrays([names, pa.nulls(1, names.type)]), "")
        names = pc.utf8_trim_whitespace(names)
        folded = pc.dictionary_encode(pc.utf8_lower(names))
        numbers = to_numpy(folded.indices)
        indices = pa.chunked_array([chunk.indices.cast(pa.int32()) for chunk in coded.chunks])
        codes = numbers[to_numpy(pc.fill_null(indices, len(names) - 1))]
        if len(folded.dictionary) < len(names):
            spelled = pa.table({"number": numbers, "name": names}).group_by("number")
            names = spelled.aggregate([("name", "min")]).sort_by("number")["name_min"]
        return Levels(folded.dictionary, names, codes, np.bincount(codes, minlength=len(names)))

    @cached_property
    def _plain_numbers(self) -> NDArray[np.float64] | None:
        own = self.cells.type
        is_binary = pa.types.is_binary(own) or pa.types.is_large_binary(own)
        if is_binary or (is_text(own) and self.mark == ","):
            return None
        for cast in (_as_floats, _as_floats_or_gaps) if is_text(own) else (_as_floats,):
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                cast(self.cells[:256])  # a cast that fails does so slowly
                return to_numpy(cast(self.cells))
        return None

    @cached_property
    def _level_numbers(self) -> NDArray[np.float64]:
        return self._parsed(self.levels.texts)

    def _parsed(self, texts: Any) -> NDArray[np.float64]:
        marked = texts.filter(pc.match_substring_regex(texts, r"\d[.,]"))
        mark = text.evident_mark(marked.sort()[:: 1 + len(marked) // 200].to_pylist()) or self.mark
        self._is_mark_known = mark is not None
        return text.parse_numbers(texts, mark or ".")

    def _is_mostly_numbers(self) -> bool:
        counts = self.levels.counts * self.levels.are_not(text.BLANKS)
        is_numeral = pc.match_substring_regex(self.levels.texts, text.NUMERAL)
        if 2 * counts[to_numpy(is_numeral)].sum() < counts.sum():
            return False
        strays = counts[np.isnan(self._level_numbers)].sum()
        is_category = np.count_nonzero(counts) <= _FEW_VALUES and 20 * strays > counts.sum()
        return bool(2 * strays <= counts.sum() and not is_category)

    @cached_property
    def date_forms(self) -> list[str]:
        """Several, if the day and the month cannot be told apart; none for Arrow's own dates."""
        if not is_text(self.cells.type):
            return []
        return text.date_forms(self.levels.texts.filter(self.levels.are_not(text.BLANKS)))

    @property
    def numbers_or_nan(self) -> NDArray[np.float64]:
        """For a column that is only looked at. A censored value such as ">10" counts as its
        bound, which keeps a median right, and other text is a gap."""
        if (plain := self._plain_numbers) is not None:
            return plain
        bounds = pc.replace_substring_regex(self.levels.texts, "^[<>≤≥~=]+ *", "")
        return self._parsed(bounds)[self.levels.codes]

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """With NaN for gaps."""
        values = self._plain_numbers
        if values is None:
            values = self._by_row(self._level_numbers, "a number")
            has_comma = to_numpy(pc.match_substring(self.levels.texts, ","))
            if has_comma.any() and not self._is_mark_known:
                row = int(has_comma[self.levels.codes].argmax())
                raise self._in_column(text.doubtful_mark(self.cell(row), row))
            if len(signs := text.currencies_in(self.levels.texts)) > 1:
                raise ValueError(f"the column {self.name!r} mixes {' and '.join(signs)}; use one")
        if np.isinf(values).any():
            self._refuse(np.isinf(values), "a finite number")
        return values

    def days(self, form: str | None = None) -> NDArray[np.float64]:
        """Since 1970, with NaN for gaps. `form` settles texts that could be read in two ways."""
        if pa.types.is_temporal(self.cells.type):
            return text.days_of(self.cells)
        forms = self.date_forms
        form = form if form in forms else next(iter(forms), text.ISO)
        is_filled = self.levels.are_not(text.BLANKS)
        days = np.full(len(is_filled), np.nan)
        days[is_filled] = text.parse_days(self.levels.texts.filter(is_filled), form)
        return self._by_row(days, "a date like the others")

    @cached_property
    def holds_vectors(self) -> bool:
        if not is_text(self.cells.type):
            return holds_vectors(self.cells)
        first = pc.utf8_ltrim(self.cells[:1], " ").to_pylist()
        if not (first and (first[0] or "[").startswith("[")):
            return False
        are_lists = pc.match_substring_regex(self.cells, r"^\s*\[\s*[-+]?\.?\d[-+\d.,eE\s]*\]\s*$")
        return 2 * pc.sum(are_lists, min_count=0).as_py() > len(self.cells) and (
            holds_vectors(self._lists)
        )

    @cached_property
    def _lists(self) -> Cells:
        """From texts such as "[0.1, 0.2]" or, as NumPy prints them, "[0.1 0.2]"."""
        bare = pc.utf8_trim(pc.replace_substring(self.cells, ",", " "), "[] \t\n")
        parts = pc.utf8_split_whitespace(pc.if_else(pc.equal(bare, ""), None, bare))
        with suppress(pa.ArrowInvalid):
            parts[:64].cast(pa.large_list(pa.int64()))
            return parts.cast(pa.large_list(pa.int64()))
        try:
            return parts.cast(pa.large_list(pa.float64()))
        except pa.ArrowInvalid as error:
            raise ValueError(f"the lists in {self.name!r} are not whole: {error}") from None

    def vectors(self) -> NDArray[Any]:
        if not self.holds_vectors:
            raise ValueError(f"the column {self.name!r} does not hold lists of numbers")
        try:
            return vectors_of(self._lists if is_text(self.cells.type) else self.cells)
        except InputError as error:
            raise self._in_column(error) from None

    def cell(self, row: int) -> str:
        return str(as_text(self.cells[row : row + 1])[0].as_py() or "").strip()[:40]

    def _by_row(self, of_levels: NDArray[np.float64], wanted: str) -> NDArray[np.float64]:
        is_stray = np.isnan(of_levels) & self.levels.are_not(text.BLANKS) & (self.levels.counts > 0)
        if is_stray.any():
            self._refuse(is_stray[self.levels.codes], wanted)
        return of_levels[self.levels.codes]

    def _refuse(self, is_wrong: NDArray[np.bool_], wanted: str) -> None:
        row = int(is_wrong.argmax())
        reason = f"is {self.cell(row)!r}, which is not {wanted}; correct it, or leave it empty"
        raise InputError(reason, row, self.position)

    def _in_column(self, error: InputError) -> InputError:
        return InputError(error.reason, error.row, self.position, error.option, error.remedy)


def _as_floats(cells: Cells) -> Cells:
    return cells.cast(pa.float64(), safe=False)


def _as_floats_or_gaps(texts: Cells) -> Cells:
    is_blank = pc.is_in(pc.ascii_lower(texts), pa.array(text.BLANKS, texts.type))
    return _as_floats(pc.if_else(is_blank, None, texts))


def columns_of(table: pa.Table, mark: str | None = None) -> list[Column]:
    named = zip(table.column_names, table.itercolumns(), strict=True)
    return [Column(name, cells, at, mark) for at, (name, cells) in enumerate(named)]
