"""The sweep, as a table in colour."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from .._errors import InputError
from ._style import axes

_VALUES = ("n_clusters", "n_singletons", "largest_share", "modularity")
_MOST_THRESHOLDS = 40  # that leave room for numbers


def sweep(table: Any, value: str = "n_clusters", ax: Axes | None = None) -> Axes:
    """One column of a `sweep`, for each k and kt, with each k's highest modularity framed.

    Of more than 40 thresholds, evenly spaced ones are shown, and those that are framed.
    """
    if value not in _VALUES:
        raise InputError(
            f"value={value!r} is unknown; use one of: {', '.join(_VALUES)}", option="value"
        )
    ks, row = np.unique(table["k"], return_inverse=True)
    kts, column = np.unique(table["kt"], return_inverse=True)
    values, scores = np.full((2, len(ks), len(kts)), np.nan)
    values[row, column], scores[row, column] = table[value], table["modularity"]
    best = np.nanargmax(scores, axis=1)
    shown = np.union1d(np.arange(0, len(kts), -(-len(kts) // _MOST_THRESHOLDS)), best)
    values, kts = values[:, shown], kts[shown]

    ax = axes(ax)
    is_count = value.startswith("n_")
    image = ax.imshow(values, origin="lower", aspect="auto", norm="symlog" if is_count else None)
    ax.figure.colorbar(image, ax=ax, label=value)
    size = float(np.clip(0.8 * ax.bbox.width / ax.figure.dpi * 72 / len(kts), 5, 9))
    ax.set_xticks(range(len(kts)), map(str, kts), fontsize=size)
    ax.set_yticks(range(len(ks)), map(str, ks), fontsize=size)
    ax.set(xlabel="kt", ylabel="k", title="framed: the highest modularity for each k")
    for y, x in np.argwhere(~np.isnan(values)).tolist():
        ax.text(
            x,
            y,
            f"{values[y, x]:,.0f}" if is_count else f"{values[y, x]:.2f}",
            color="white" if np.asarray(image.norm(values[y, x])) < 0.6 else "black",
            rotation=90 if len(kts) > 10 else 0,
            horizontalalignment="center",
            verticalalignment="center",
            fontsize=size,
        )
    for y, x in enumerate(np.searchsorted(shown, best).tolist()):
        ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, color="red", linewidth=2))
    return ax
