"""Traits from texts: their distinctive words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from .._table.arrow import Cells, as_text, to_numpy
from .traits import Clusters, Trait, excesses

# English's commonest. Those of other languages rarely pass the test of being distinctive.
_FUNCTION_WORDS = """
a about after all also am an and any are as at be been being but by can could did do does e each eg
etc for from g had has have having he her him his how i if in into is it its me more most my no not
of on one or other our out s she should so some such t than that the their them then there these
they this those to up us used very was we were what when where which while who whose will with would
you your
"""


class Words:
    def __init__(self, texts: Cells, column: str = "") -> None:
        self._column = column
        # Splitting at spaces is quick, and the patterns then see each distinct token only once.
        has_token, tokens = _split(
            pc.fill_null(as_text(texts), "").cast(pa.large_string()).combine_chunks()
        )
        tokens = pc.replace_substring_regex(pc.utf8_lower(tokens), r"[^\pL\pM\pN]+", " ")
        has_word, words = _split(pc.replace_substring_regex(tokens, r"(\p{Han})", r" \1 "))
        is_word = pc.match_substring_regex(words, r"\pL.|.\pL|\p{Han}")
        is_word = pc.and_not(
            is_word, pc.is_in(words, pa.array(_FUNCTION_WORDS.split(), words.type))
        )
        order = to_numpy(pc.sort_indices(words))
        kept = order[to_numpy(is_word)[order]]
        self._words = words.take(kept).to_pylist()
        self._has_word = has_token @ has_word[:, kept]
        self._has_word.data[:] = 1

    def __call__(self, clusters: Clusters) -> Iterator[Trait]:
        seen = set()
        for one in excesses(self._has_word, clusters, 0.03, 2.5):
            word = self._words[one.item]
            if (stem := (one.cluster, word.removesuffix("s"))) not in seen:
                seen.add(stem)
                yield Trait(
                    one.cluster, one.strength, word, f"“{word}”: {one.figures}", self._column
                )


def _split(texts: pa.Array) -> tuple[Any, pa.Array]:
    """How often each text has each distinct token, and those tokens."""
    lists = pc.utf8_split_whitespace(texts)
    coded = pc.dictionary_encode(lists.flatten())
    places, shape = to_numpy(coded.indices), (len(texts), len(coded.dictionary))
    return csr_array(
        (np.ones(len(places), np.float32), places, to_numpy(lists.offsets)), shape
    ), coded.dictionary
