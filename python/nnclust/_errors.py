"""Errors that say where the input went wrong, and warnings."""

import warnings
from pathlib import Path
from typing import Any, Self


class InputError(ValueError):
    """Bad input, with its cause in parts that a program can read. Each may be None.

    Attributes
    ----------
    row, column
        The place in the data.
    option
        The parameter at fault.
    reason, remedy
        The message after the place, and its ending if that names parts of this library.
    """

    def __init__(
        self,
        reason: str,
        row: int | None = None,
        column: int | None = None,
        option: str | None = None,
        remedy: str | None = None,
    ) -> None:
        self.reason, self.row, self.column = reason, row, column
        self.option, self.remedy = option, remedy
        place = f"row {row} " if column is None else f"row {row}, column {column} "
        super().__init__(f"{'' if row is None else place}{reason}{f'; {remedy}' if remedy else ''}")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reason, self.row, self.column, self.option, self.remedy)

    def _moved_down(self, rows: int) -> Self:
        row = None if self.row is None else self.row + rows
        return type(self)(self.reason, row, self.column, self.option, self.remedy)


class InputTypeError(InputError, TypeError):
    """An `InputError` about a value's type."""


def warn(text: str) -> None:
    """At the line of the user's program that called."""
    warnings.warn(text, skip_file_prefixes=(str(Path(__file__).parent),))
