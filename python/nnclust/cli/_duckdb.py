"""Queries on one local file. Users' text reaches DuckDB only as parameters, never as SQL."""

import glob
import re
from pathlib import Path
from typing import Any

from .._extras import require


class Reader:
    """`source` is a table function that reads the parameter ``$path``."""

    def __init__(self, path: Path, source: str, **parameters: Any) -> None:
        self._duckdb = require("duckdb", "cli", "reading a table")
        # Neither a download nor a spill folder is ever wanted.
        settings = {"autoinstall_known_extensions": False, "temp_directory": ""}
        self._connection = self._duckdb.connect(config=settings)
        self._connection.execute("SET enable_progress_bar = false")
        self.source = source
        self.parameters = {"path": glob.escape(str(path.absolute())), **parameters}

    def rows(self, columns: str = "*", tail: str = "") -> list[tuple[Any, ...]]:
        return list(self._fetch(f"SELECT {columns} FROM {self.source} {tail}", "fetchall"))

    def arrays(self, expressions: list[str]) -> list[Any]:
        columns = ", ".join(f"{text} AS e{i}" for i, text in enumerate(expressions))
        return list(self._fetch(f"SELECT {columns} FROM {self.source}", "fetchnumpy").values())

    def names_and_types(self) -> list[tuple[str, str]]:
        return [row[:2] for row in self._fetch(f"DESCRIBE SELECT * FROM {self.source}", "fetchall")]

    def _fetch(self, query: str, method: str) -> Any:
        try:
            return getattr(self._connection.execute(query, self.parameters), method)()
        except self._duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except self._duckdb.Error as error:
            if "quoted new lines" not in str(error) or not self.parameters.get("parallel"):
                raise ValueError(_first_sentences(str(error))) from None
        self.parameters["parallel"] = False  # which DuckDB needs for line breaks within cells
        return self._fetch(query, method)


def _first_sentences(message: str) -> str:
    """DuckDB's messages go on to list options that this command does not have."""
    line = re.search(r"CSV Error on Line: (\d+)", message)
    place = f"line {line[1]}: " if line else ""
    if "not utf-8 encoded" in message or "Invalid unicode" in message:
        return f"{place}the text is not UTF-8; add --encoding latin-1 or --encoding utf-16"
    if "state machine reached an invalid state" in message:
        return f"{place}this is not a regular table; look for mixed line endings or an open quote"
    lines = [text for text in message.splitlines() if text and not text.startswith("Original Line")]
    return place + lines[1 if line and len(lines) > 1 else 0]
