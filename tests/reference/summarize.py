"""Cluster summaries from every pair's distance."""


def summarize(rows, labels, distance):
    """For each cluster: its size, each member's total distance, and its diameter."""
    result = {}
    for cluster in sorted({label for label in labels if label >= 0}):
        members = [i for i, label in enumerate(labels) if label == cluster]
        table = {i: [distance(rows[i], rows[j]) for j in members] for i in members}
        totals = {i: sum(own) for i, own in table.items()}
        result[cluster] = len(members), totals, max(map(max, table.values()))
    return result
