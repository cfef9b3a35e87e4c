"""Jarvis-Patrick clustering."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Unpack

from .. import _core
from .._options import CopyKeywords, CopyOptions, shows_options
from .._parameters import flag, text, whole, whole_or_none, whole_or_share
from .._search.call import Labels, prepared
from .method import Fit, Method, Rule


@dataclass(eq=False, repr=False)
class JarvisPatrickMethod(Method, CopyOptions):
    k: int | None = None
    kt: float | None = None
    pairs: str = "mutual"
    min_cluster_size: int = 1
    _: KW_ONLY
    rescue: bool = False

    _predicts_from_lists = True

    def _fit(self, X: Any) -> Fit:
        k, kt = whole_or_none("k", self.k), whole_or_share("kt", self.kt)
        pairs, rescue = text("pairs", self.pairs), flag("rescue", self.rescue)
        size = whole("min_cluster_size", self.min_cluster_size)
        with prepared(X, self) as (source, options):
            labels, k, kt = _core.jarvis_patrick(source, k, kt, pairs, size, rescue, options)
        return Fit(labels, Rule("JarvisPatrickPredictor", k, kt, pairs, rescue), {"k": k, "kt": kt})


@shows_options(JarvisPatrickMethod)
def jarvis_patrick(
    X: Any,
    k: int | None = None,
    kt: float | None = None,
    pairs: str = "mutual",
    min_cluster_size: int = 1,
    *,
    rescue: bool = False,
    **options: Unpack[CopyKeywords],
) -> Labels:
    """Cluster by linking neighbours that share enough neighbours (Jarvis and Patrick 1973).

    Returns 0, 1, 2, ... in order of first appearance, and -1 for noise. `X` is data or
    `Neighbors`; see `knn` for it, for `k`, and for the options from `metric` on.

    Parameters
    ----------
    kt
        The strength that a link needs, from 1 to k: for two rows that list each other, one more
        than the neighbours they share. A float such as 0.6 is a share of the shorter of the two
        lists. By default it is chosen from the data; `JarvisPatrick` stores it in ``kt_``.
    pairs
        Which pairs may link: "mutual" (each lists the other), "either", or "overlap" (any whose
        lists meet).
    min_cluster_size
        Smaller clusters become noise.
    rescue
        Give a row left alone or as noise the cluster of its nearest listed neighbour that has one.
    """
    return (
        JarvisPatrickMethod(k, kt, pairs, min_cluster_size, rescue=rescue, **options)._fit(X).labels
    )
