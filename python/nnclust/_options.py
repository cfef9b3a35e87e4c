"""The options that many functions and estimators share. `nnclust.knn` describes them.

A function takes them as ``**options``: the dataclasses hold the defaults, and the ``Keywords``
beside them are how type checkers and editors see them.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

from ._progress import Report

type Metric = str | Callable[[Any, Any], float] | None
type Progress = bool | Report
type Recall = float | str | None


@dataclass(kw_only=True, eq=False, repr=False)
class DistanceOptions:
    """For the methods that measure pairs."""

    metric: Metric = None
    p: float | None = None
    n_jobs: int | None = -1
    progress: Progress = False


class DistanceKeywords(TypedDict, total=False):
    metric: Metric
    p: float | None
    n_jobs: int | None
    progress: Progress


@dataclass(kw_only=True, eq=False, repr=False)
class ListOptions(DistanceOptions):
    """For those that find k neighbours."""

    max_distance: float | None = None
    recall: Recall = None


class ListKeywords(DistanceKeywords, total=False):
    max_distance: float | None
    recall: Recall


@dataclass(kw_only=True, eq=False, repr=False)
class CopyOptions(ListOptions):
    """For those that can count copies or not."""

    duplicates: str = "keep"


class CopyKeywords(ListKeywords, total=False):
    duplicates: str


@dataclass(kw_only=True, eq=False, repr=False)
class ApproximateOptions(ListOptions):
    """For those that have no textbook answer to match."""

    recall: Recall = "auto"


def shows_options[F: Callable[..., Any]](options: type[DistanceOptions]) -> Callable[[F], F]:
    """Spells a function's ``**options`` out, for `help` and `inspect.signature`."""

    def spell_out(function: F) -> F:
        own = inspect.signature(function, annotation_format=Format.FORWARDREF)
        *named, _ = own.parameters.values()
        shared = inspect.signature(options).parameters.values()
        named += [one for one in shared if one.name not in own.parameters]
        function.__signature__ = own.replace(parameters=named)  # type: ignore[attr-defined]
        return function

    return spell_out
