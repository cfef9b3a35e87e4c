"""What the page shows: the points, the clusters with their parts, and the rows' cells."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.joining import row_count, selected
from .._data.labels import number_labels
from .._explain.describe import SHOWN_TRAITS, describers_for, names_from, traits_by_cluster
from .._explain.plane import Plane
from .._explain.traits import Clusters, Describer, Trait
from .._options import ApproximateOptions
from .._search.call import metric_name, prepared
from .._search.neighbors import Neighbors
from .cells import cells_of, smiles_in
from .drawings import drawings_of
from .subject import Subject

MOST_ROWS, MOST_MOLECULES = 150_000, 20_000
_TYPICAL_MEMBERS = 5
_LEAST_PART, _MOST_PARTS = 5, 12

type Numbers = NDArray[np.int32]


def content_of(subject: Subject, options: ApproximateOptions) -> dict[str, Any]:
    numbers, names = number_labels(subject.labels)
    clusters = Clusters(numbers, len(names))
    rows = subject.data.rows
    is_condensed = getattr(rows, "ndim", 2) == 1 and subject.data.metric == "precomputed"
    if not is_condensed and (length := row_count(rows)) != len(numbers):
        raise ValueError(f"there are {len(numbers)} labels for {length} rows; give one for each")
    table = subject.table
    describers = [] if table is None else describers_for(table, len(numbers), options.n_jobs)
    smiles = smiles_in(table)
    drawn = sample_keeping_small(numbers, MOST_ROWS if smiles is None else MOST_MOLECULES)
    points, memberships, support, levels = _survey(subject, clusters, drawn, options)

    traits = traits_by_cluster(describers, clusters)
    found = [
        _entry(name, own, size) | {"label": str(label), "support": round(float(solid), 2)}
        for label, name, own, size, solid in zip(
            names, names_from(traits), traits, clusters.sizes.tolist(), support, strict=True
        )
    ]
    shown = Clusters(numbers[drawn], clusters.count)
    parts, parents = _parts(shown, levels)
    for entry, members in zip(found, shown.members, strict=True):
        firmest = np.argsort(-memberships[members], kind="stable")[:_TYPICAL_MEMBERS]
        entry["typical"] = members[firmest].tolist()
    plane = subject.plane or Plane(points, ["", ""], has_units=False)
    places = drawn if subject.file_rows is None else subject.file_rows[drawn]
    named_by = Counter(trait.column for own in traits for trait in own[:3])
    return {
        "total": len(numbers),
        "noise": int((numbers < 0).sum()),
        "notes": subject.notes,
        "axes": plane.names if plane.has_units else None,
        "aspect": plane.aspect,
        "x": _coordinates(points[:, 0]),
        "y": _coordinates(points[:, 1]),
        "rows": None if places[-1] == len(places) - 1 else places.tolist(),
        "cluster": shown.labels.tolist(),
        "part": parts.labels.tolist(),
        "areNamed": names.dtype.kind in "OUS" and not all(str(name).isdecimal() for name in names),
        "clusters": found,
        "parts": _part_entries(describers, parts, parents, clusters, drawn),
        "columns": cells_of(table, drawn, named_by),
        "drawings": None if smiles is None else drawings_of([smiles[row] for row in drawn]),
    }


def sample_keeping_small(numbers: Numbers, most: int) -> NDArray[np.intp]:
    """Half of the sample is the same number from every cluster, and half is in proportion."""
    if len(numbers) <= most:
        return np.arange(len(numbers))
    order = np.random.default_rng(0).permutation(len(numbers))
    order = order[np.argsort(numbers[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(numbers[order], numbers[order])
    sizes = np.bincount(numbers + 1)[numbers[order] + 1]
    is_first = np.zeros(len(order), bool)
    is_first[np.lexsort((-sizes, turns))[: most // 2]] = True
    return np.sort(
        order[np.argsort(np.where(is_first, -1, (turns + 0.5) / sizes), kind="stable")[:most]]
    )


def _survey(
    subject: Subject, clusters: Clusters, drawn: NDArray[np.intp], options: ApproximateOptions
) -> tuple[Any, ...]:
    """The drawn rows' points, memberships and levels, and each cluster's support."""
    data, searched = subject.data, np.arange(len(clusters.labels))
    can_select = not (
        isinstance(data.rows, Neighbors)
        or callable(data.metric)
        or metric_name(data.metric) == "precomputed"
    )
    if can_select and len(drawn) < len(searched):
        data, searched = data._replace(rows=selected(data.rows, drawn)), drawn
    present, labels = np.unique(np.append(clusters.labels[searched], -1), return_inverse=True)
    wants = subject.plane is None, subject.levels is None
    with prepared(data, options) as (source, common):
        points, memberships, own_support, levels = _core.survey(
            source, (labels[:-1] - 1).astype(np.int32), *wants, common
        )
    support = np.zeros(clusters.count)
    support[present[1:]] = own_support
    within = np.searchsorted(searched, drawn)
    return (
        points[within] if subject.plane is None else subject.plane.points[drawn],
        memberships[within],
        support if subject.support is None else subject.support,
        [level[within] for level in levels] if subject.levels is None else subject.levels[:, drawn],
    )


def _parts(clusters: Clusters, levels: Any) -> tuple[Clusters, list[int]]:
    """Of each cluster, at the first level that splits it into several of some size; and each
    part's cluster."""
    parts, parents = np.full(len(clusters.labels), -1, np.int32), list[int]()
    for cluster in np.flatnonzero(clusters.sizes >= 2 * _LEAST_PART).tolist():
        rows = clusters.members[cluster]
        for level in levels:
            pieces, sizes = np.unique(level[rows], return_counts=True)
            if len(sizes) > 1 and np.sort(sizes)[-2] >= max(_LEAST_PART, len(rows) / 12):
                for at in np.argsort(-sizes, kind="stable")[:_MOST_PARTS]:
                    if sizes[at] >= _LEAST_PART:
                        parts[rows[level[rows] == pieces[at]]] = len(parents)
                        parents.append(cluster)
                break
    return Clusters(parts, len(parents)), parents


def _part_entries(
    describers: list[Describer],
    parts: Clusters,
    parents: list[int],
    clusters: Clusters,
    drawn: NDArray[np.intp],
) -> list[dict[str, Any]]:
    """A part is named by the traits that its siblings do not all share."""
    labels = np.full(len(clusters.labels), -1, np.int32)
    labels[drawn] = parts.labels
    traits = traits_by_cluster(describers, Clusters(labels, parts.count))
    siblings = Counter(parents)
    holders = Counter(
        (parent, word)
        for parent, own in zip(parents, traits, strict=True)
        for word in {trait.word for trait in own}
    )
    traits = [
        [trait for trait in own if not trait.word or holders[parent, trait.word] < siblings[parent]]
        for parent, own in zip(parents, traits, strict=True)
    ]
    scales = clusters.sizes / np.maximum(
        np.bincount(clusters.labels[drawn] + 1, minlength=clusters.count + 1)[1:], 1
    )
    return [
        _entry(name, own[:4], round(size * scales[parent])) | {"cluster": parent}
        for name, own, size, parent in zip(
            names_from(traits), traits, parts.sizes, parents, strict=True
        )
    ]


def _entry(name: str, traits: list[Trait], size: int) -> dict[str, Any]:
    return {
        "name": name,
        "size": int(size),
        "traits": [one.text for one in traits if one.text][:SHOWN_TRAITS],
    }


def _coordinates(values: NDArray[Any]) -> list[float]:
    """To a hundred-thousandth of the bulk's range, which is finer than a screen can show."""
    low, high = np.quantile(values, [0.05, 0.95])
    decimals = 5 - int(np.log10((high - low) or np.ptp(values) or 1))
    return list(values.astype(float).round(min(decimals, 300)).tolist())
