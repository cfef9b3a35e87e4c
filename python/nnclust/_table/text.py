"""Numbers and dates as people write them. Arrow and Python both read these patterns."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._errors import InputError
from .arrow import to_numpy

GAPS = ("", "?", "na", "n/a", "#n/a", "nan", "<na>", "null", "nat")
# Among numbers and dates these are gaps too, but each could be a category.
BLANKS = (*GAPS, "none", "-", ".", "\u2013", "\u2014")
_CURRENCY = "(?:[a-z]{0,2}[$]|[€£¥₹]|usd|eur|gbp|chf|jpy|cny|inr|cad|aud)"
NUMERAL = rf"^({_CURRENCY}?\W{{0,3}}\d[^a-df-z]*{_CURRENCY}?|true|false)$"  # a quick first test
_SPACES = " \u00a0\u202f"
_DRESS = f"^[{_SPACES}]+|[{_SPACES}]*(?:{_CURRENCY}|[%°])[{_SPACES}]*|[{_SPACES}]+$"
_GROUPING = {".": f"[,'\u2019{_SPACES}]", ",": f"[.'\u2019{_SPACES}]"}
_WITH_MARK = {
    mark: rf"^[-+]?(((\d+|[1-9]\d?\d?({group}\d\d\d?)*{group}\d\d\d)([{mark}]\d*)?|[{mark}]\d+)"
    r"(e[-+]?\d+)?|inf|infinity)$"
    for mark, group in _GROUPING.items()
}
_UNDRESS = [(_DRESS, ""), ("\u2212", "-"), (r"^\((.*)\)$", r"-\1")]
_CLOCK = r"[t ]+\d\d?:\d\d.*$"
_DATE_FORMS = {
    r"^\d{4}/\d\d?/\d\d?$": ["%Y/%m/%d"],
    r"^\d\d?/\d\d?/\d{4}$": ["%d/%m/%Y", "%m/%d/%Y"],
    r"^\d\d?/\d\d?/\d\d$": ["%d/%m/%y", "%m/%d/%y"],
    r"^\d\d?/[a-z]+/\d{4}$": ["%d/%b/%Y"],
    r"^\d\d?/[a-z]+/\d\d$": ["%d/%b/%y"],
    r"^[a-z]+/\d\d?/\d{4}$": ["%b/%d/%Y"],
    r"^\d{4}/\d\d$": ["%Y/%m"],
}
_IN_A_DAY = {"D": 1.0, "s": 864e2, "ms": 864e5, "us": 864e8, "ns": 864e11}
ISO = "ISO"


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which this is a number: ".", ",", both or none."""
    if len(cell) > 40:
        return ""
    bare = cell.lower()
    for pattern, replacement in _UNDRESS:
        bare = re.sub(pattern, replacement, bare)
    marks = "".join(mark for mark in ".," if re.match(_WITH_MARK[mark], bare, re.ASCII))
    return "." if marks == ".," and re.search(r"(?<![Rr])\$|[£¥₹]", cell) else marks


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells prove. One like 1,234 proves neither."""
    proofs = Counter(marks_that_fit(cell) for cell in cells if "," in cell or "." in cell)
    return None if proofs["."] == proofs[","] == 0 else max(".,", key=proofs.__getitem__)


def doubtful_mark(cell: str, row: int | None = None) -> InputError:
    return InputError(
        f"is {cell!r}, whose mark may be decimal or may group thousands",
        row,
        option="decimal",
        remedy="convert the column to numbers",
    )


def parse_numbers(texts: pa.Array, mark: str) -> NDArray[np.float64]:
    """From lower-case texts; NaN for those that are no number. True is 1, and 45% is 0.45."""
    bare = texts
    for pattern, replacement in [*_UNDRESS, ("^true$", "1"), ("^false$", "0")]:
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    bare = pc.if_else(pc.match_substring_regex(bare, _WITH_MARK[mark]), bare, "nan")
    bare = pc.replace_substring(pc.replace_substring_regex(bare, _GROUPING[mark], ""), ",", ".")
    values: NDArray[np.float64] = to_numpy(bare.cast(pa.float64()))
    return np.where(to_numpy(pc.ends_with(texts, "%")), values / 100, values)


def currencies_in(texts: pa.Array) -> list[str]:
    signs = pc.extract_regex(texts, f"(?P<sign>{_CURRENCY})").drop_null().field("sign")
    return sorted(pc.unique(signs).to_pylist())


def date_forms(texts: pa.Array) -> list[str]:
    """The forms that read the most of these lower-case texts, if that is over half of them."""
    if 2 * pc.sum(pc.match_substring_regex(texts, r"^\w{1,9}[-/. ]\w"), min_count=0).as_py() <= len(
        texts
    ):
        return []
    if not np.isnan(parse_days(texts, ISO)).any():
        return [ISO]
    days = _days_alone(texts)
    counts = {
        form: np.count_nonzero(~np.isnan(parse_days(texts, form)))
        for shape, forms in _DATE_FORMS.items()
        if 2 * pc.sum(pc.match_substring_regex(days, shape)).as_py() > len(texts)
        for form in forms
    }
    most = max(counts.values(), default=0)
    return [form for form, count in counts.items() if count == most and 2 * count > len(texts)]


def parse_days(texts: pa.Array, form: str) -> NDArray[np.float64]:
    """Since 1970; NaN for what is not in that form. Only ISO's form keeps the time of day."""
    if form != ISO:
        return days_of(pc.strptime(_days_alone(texts), form, "s", error_is_null=True))
    for zone in (None, "UTC"):
        try:
            return days_of(pc.utf8_upper(texts).cast(pa.timestamp("us", zone)))
        except pa.ArrowInvalid:
            continue
    return np.full(len(texts), np.nan)


def _days_alone(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.replace_substring_regex(texts, _CLOCK, ""), "[-., ]+", "/")


def days_of(cells: pa.Array) -> NDArray[np.float64]:
    """From Arrow's dates, timestamps, times and durations."""
    is_short = cells.type.bit_width == 32
    unit = getattr(cells.type, "unit", "D" if is_short else "ms")
    return np.asarray(
        to_numpy(cells.cast(pa.int32() if is_short else pa.int64())) / _IN_A_DAY[unit]
    )
