"""A folder of Parquet parts, as one table."""

import re
from pathlib import Path

import pyarrow as pa
from pyarrow import dataset


def open_parts(path: Path) -> dataset.Dataset:
    """In the order of their numbers, so that part 10 follows part 9. A file is its only part."""
    folder = path.resolve()
    if not folder.exists():
        raise FileNotFoundError(f"{path} does not exist")
    if not folder.is_dir():
        return dataset.dataset(folder, format="parquet")
    parts = [
        str(part)
        for part in folder.rglob("*")
        if part.suffix.lower() in (".parquet", ".pq", ".parq", "") and part.is_file()
        if not any(name.startswith((".", "_")) for name in part.relative_to(folder).parts)
    ]
    if not parts:
        raise ValueError("the folder holds no Parquet files")
    parts.sort(key=lambda part: re.sub(r"\d+", lambda digits: digits[0].zfill(20), part))
    where = {"format": "parquet", "partitioning": "hive", "partition_base_dir": str(folder)}
    found = dataset.dataset(parts, **where)
    # Left alone, Arrow would take the first part's columns and types for those of all.
    schemas = [found.schema, *(part.physical_schema for part in found.get_fragments())]
    return dataset.dataset(parts, pa.unify_schemas(schemas, promote_options="permissive"), **where)


def stored_names(schema: pa.Schema, names: list[str]) -> list[str]:
    """The columns to read for these, of which some may be the fields of a record."""
    wanted = {name[:at] for name in names for at, mark in enumerate(f"{name}.") if mark == "."}
    return [stored for stored in schema.names if stored in wanted]
