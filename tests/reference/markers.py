"""The columns that set a cluster apart, strongest first."""

from statistics import fmean, pvariance


def markers(rows, is_member):
    found = []
    for at, column in enumerate(zip(*rows, strict=True)):
        inside = [x for x, own in zip(column, is_member, strict=True) if own]
        outside = [x for x, own in zip(column, is_member, strict=True) if not own]
        within = max((pvariance(inside) + pvariance(outside)) / 2, pvariance(column) / 100)
        effect = (fmean(inside) - fmean(outside)) / within**0.5 if within else 0
        found.append((-max(effect, -effect / 2), f"{'high' if effect > 0 else 'low'} column {at}"))
    return [name for _, name in sorted(found)]
