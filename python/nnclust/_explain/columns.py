"""Traits from the columns of a table, each by its kind; here, over-represented categories."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import pyarrow as pa

from .._data.names import earlier_details, words_of
from .._errors import InputError
from .._table.arrow import texts_of
from .._table.choice import smiles_column
from .._table.columns import Column
from .._table.roles import why_left_out
from .._table.text import GAPS
from .cores import Cores
from .numbers import Numbers
from .traits import LEAST_EFFECT, Clusters, Describer, Trait, excesses, one_hot
from .words import Words

_FEW_VALUES = 8
_YES, _NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f"}


def describers_of(columns: list[Column]) -> Iterator[Describer]:
    smiles = smiles_column(columns)
    earlier = earlier_details([column.name for column in columns])
    for at, column in enumerate(columns):
        name = column.name or str(column.position)
        name = f"column {name}" if name.isdecimal() else name
        is_result = words_of(name)[-1:] in (["cluster"], ["clusters"]) or at in earlier
        if column is smiles:
            yield Cores(texts_of(column.cells), name)
        elif not (column.holds_vectors or is_result):
            with suppress(InputError):  # dates with other text among them
                yield from _describer(name, column)


def _describer(name: str, column: Column) -> Iterator[Describer]:
    try:
        reason = why_left_out(column)
    except ValueError:  # a cell such as "<10" among numbers, which counts as its bound here
        reason = None
    is_category = column.kind == "text" and not reason
    if reason == "names or free text" or (is_category and _is_prose(column)):
        yield Words(column.cells, name)
    elif reason == "label" or is_category:
        yield partial(_categories, name, column)
    elif column.kind == "number" and not reason:
        yield Numbers(name, column.numbers_or_nan)
    elif pa.types.is_duration(column.cells.type) or pa.types.is_time(column.cells.type):
        yield Numbers(name, 24 * column.days(), unit=" hours")
    elif not reason:
        yield Numbers(name, column.days(), is_date=True)


def _is_prose(column: Column) -> bool:
    return any(len(text.split()) > 8 for text in column.levels.texts[:20].to_pylist())


def _categories(name: str, column: Column, clusters: Clusters) -> Iterator[Trait]:
    levels = column.levels
    is_level, spellings = levels.are_not(GAPS), levels.spellings.to_pylist()
    values = {text.lower() for text, is_one in zip(spellings, is_level, strict=True) if is_one}
    is_answer = values <= _YES | _NO
    for one in excesses(one_hot(levels.codes, len(spellings)), clusters, 0.1, 1.4):
        value = spellings[one.item] if is_level[one.item] else "missing"
        if one.strength < LEAST_EFFECT:
            continue
        # One of many values, such as a country, speaks for itself.
        is_plain = len(values) > _FEW_VALUES and is_level[one.item] and column.kind == "text"
        word = value if is_plain else f"{name} {value}"
        if is_answer and is_level[one.item]:
            word = name if value.lower() in _YES else f"not {name}"
        yield Trait(one.cluster, one.strength, word, f"{name} is {value}: {one.figures}", name)
