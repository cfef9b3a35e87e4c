"""Tables, and what the names of their columns say."""

import re
from collections.abc import Container, Sequence
from typing import Any

GEOGRAPHIC = ("haversine", "earth")
# What --with takes, and the header of each. Users' own tables often have a "name".
DETAILS = {
    name: name for name in ("size", "representative", "distance", "membership", "support")
} | {"name": "cluster_name"}
COMMENT_MARKS = "#%@"
WIDE_TABLE = 100  # more columns of numbers than this are one array, such as genes or pixels
_LATITUDE = re.compile(r"latitud|lat(s|deg|dd)?(?![a-z])")
_LONGITUDE = re.compile(r"longitud|(lon|long|lng)(s|deg|dd)?(?![a-z])")
_AXIS = re.compile(
    r"((pos|position|coord|centroid|point) )?[xyz]( (pos|coord|centroid|c?m|mm|km|um|px))?"
    r"|easting|northing|(x )?(pc|pca|umap|t ?sne|dim|comp|component|svd|lsi)( \d+)"
)


def is_table(X: object) -> bool:
    """Whether it is a pandas, Polars or Arrow table that is in memory."""
    kind = type(X)
    is_pandas = hasattr(kind, "iloc") and hasattr(kind, "columns") and not hasattr(kind, "dask")
    return is_pandas or hasattr(kind, "get_columns") or hasattr(kind, "itercolumns")


def column_names(X: Any) -> list[str]:
    """Those of a frame or an Arrow table, if all are text; otherwise none."""
    names = getattr(X, "column_names", getattr(X, "columns", []))
    return list(names) if all(isinstance(name, str) for name in names) else []


def words_of(name: str) -> list[str]:
    """In lower case. A word ends at a capital too, as in CustomerID."""
    words = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#$", name)
    return [word.lower() for word in words]


def earlier_details(names: Sequence[str]) -> range:
    """The places of the columns that --with wrote: the last ones, right after ``cluster``."""
    start = len(names)
    while start > 0 and names[start - 1] in DETAILS.values():
        start -= 1
    return range(start, len(names)) if start > 0 and names[start - 1] == "cluster" else range(0)


def unused_name(name: str, taken: Container[str]) -> str:
    """For an input's column, which makes way for a result."""
    while name in taken:
        name = f"input_{name}"
    return name


def find_column(names: Sequence[str], wanted: str) -> int:
    """By name, then by name in any letter case, then by position from 1."""
    for fold in (str.strip, lambda name: name.strip().lstrip(COMMENT_MARKS + " ").casefold()):
        matches = [i for i, name in enumerate(names) if fold(name) == fold(wanted)]
        if len(matches) > 1:
            raise ValueError(f"{len(matches)} columns are named {wanted!r}; give a position from 1")
        if matches:
            return matches[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise ValueError(f"there is no column {wanted!r}; the columns are {listing(names)}")


def listing(names: Sequence[str]) -> str:
    shown = [name if name.isprintable() else repr(name) for name in names[:20]]
    return ", ".join(shown) + (f" and {len(names) - 20} more" if len(names) > 20 else "")


def is_smiles_name(name: str) -> bool:
    """Such as SMILES, canonical_smiles, IsomericSMILES or Ligand SMILES."""
    words = words_of(name)
    return len(words) < 5 and any(word.endswith("smiles") for word in words)


def is_array_like(names: Sequence[str]) -> bool:
    """Whether they differ only in their numbers, as x0, x1 and x2 do."""
    return len({re.sub(r"\d+", "", name) for name in names}) == 1


def is_latitude(name: object) -> bool:
    return bool(_LATITUDE.search(" ".join(words_of(str(name)))))


def is_longitude(name: object) -> bool:
    return bool(_LONGITUDE.search(" ".join(words_of(str(name)))))


def is_named_as_coordinate(name: str) -> bool:
    words = words_of(name)
    on_earth = {"lat", "latitude", "lon", "long", "lng", "longitude"}
    return bool(_AXIS.fullmatch(" ".join(words)) or on_earth & {*words[-1:]})


def is_longitude_first(names: Any, is_map: bool = False) -> bool:
    """On a map, x is the longitude."""
    if len(names := list(names)) != 2:
        return False
    letters = [{"x", "y"} & {*words_of(str(name))} for name in names]
    return (is_map and letters == [{"x"}, {"y"}]) or (
        is_longitude(names[0]) and is_latitude(names[1])
    )


def require_latitude_first(names: Any, metric: str | None) -> None:
    if metric in GEOGRAPHIC and is_longitude_first(names, is_map=True):
        raise ValueError(f"{metric} takes latitude, then longitude, but got {list(names)}")
