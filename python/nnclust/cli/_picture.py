"""What --plot draws."""

import importlib
import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data.names import GEOGRAPHIC
from .._explain.layout import layout
from .._explain.plane import own_plane
from .._search.call import metric_name
from .._search.reading import read_input
from .._store.replacing import replacing


class Picture:
    """Made first, so that a wrong name or a missing extra is refused before the long part."""

    def __init__(self, path: Path) -> None:
        self._plot = importlib.import_module("nnclust.plot")
        from matplotlib.figure import Figure

        self._path, self._figure = path, Figure(figsize=(8, 6), dpi=120, layout="constrained")
        formats = self._figure.canvas.get_supported_filetypes()
        if path.suffix[1:].lower() not in formats:
            raise ValueError(f"--plot {path} must end in one of: {', '.join(formats)}")
        if path.suffix.lower() == ".pgf":
            trial = Figure()
            trial.suptitle("TeX")
            try:
                trial.savefig(io.BytesIO(), format="pgf")
            except RuntimeError as error:
                raise ValueError(f"--plot {path} needs TeX: {error}") from None

    def draw_sweep(self, table: NDArray[np.void]) -> None:
        self._plot.sweep(table, ax=self._figure.add_subplot())
        self._save()

    def draw_rows(
        self, X: Any, labels: NDArray[Any], names: list[str], metric: str | None, p: float | None
    ) -> None:
        is_map, ax = metric_name(metric) in GEOGRAPHIC, self._figure.add_subplot()
        is_wide = own_plane(read_input(X, metric)) is None
        embedding = layout(X, metric=metric, p=p) if is_wide else None
        self._plot.clusters(
            labels if is_wide else X, labels, ax, metric=metric, embedding=embedding
        )
        if len(names) == 2 and not is_wide:
            x_name, y_name = names[::-1] if is_map else names
            ax.set_xlabel(x_name, parse_math=False)
            ax.set_ylabel(y_name, parse_math=False)
        self._save()

    def _save(self) -> None:
        with replacing(self._path) as draft:
            self._figure.savefig(draft, format=self._path.suffix[1:].lower())
