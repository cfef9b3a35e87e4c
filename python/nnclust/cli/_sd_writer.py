"""An SD file's records as they came, with the results as further data items."""

import re
from collections.abc import Sequence
from pathlib import Path

from .._chem.files import Record, sd_records
from .._data.names import earlier_details, unused_name
from .._data.text import open_text
from ._output import write_bytes


def write_sd(
    path: Path,
    source: Path,
    encoding: str,
    results: dict[str, Sequence[str]],
    rows: Sequence[int] | None,
) -> None:
    """`results` are for each record, or else for those of `rows`, which alone are written."""
    with open_text(source, encoding, "surrogateescape") as file:
        records = list(sd_records(file))
    chosen = records if rows is None else [records[row] for row in rows]
    text = "".join(
        _with_items(record, dict(zip(results, values, strict=True)))
        for record, *values in zip(chosen, *results.values(), strict=True)
    )
    write_bytes(path, text.encode(encoding, "surrogateescape"))


def _with_items(record: Record, items: dict[str, str]) -> str:
    text, names = record.text.rstrip(), list(record.fields)
    stale = [names[at] for at in earlier_details(names)] if "cluster" in items else []
    for name in {*items, *stale}.intersection(names):
        kept_as = unused_name(name, names)
        text = re.sub(rf"(?m)^(>[^<\n]*<){name}>", rf"\g<1>{kept_as}>", text)
    text += "\n" if text.endswith("\nM  END") else "\n\n"
    for name, value in items.items():
        # On one line, which must not look like the end of the record or the start of an item.
        line = re.sub(r"^(?=[$>])", " ", " ".join(value.split()))
        text += f"> <{name}>\n{line}\n\n" if line else ""
    return text + "$$$$\n"
