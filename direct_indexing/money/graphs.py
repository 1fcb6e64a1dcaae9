"""Walks over links between activities, in time proportional to their number."""

from collections import defaultdict

Graph = dict[str, set[str]]


def reachable(graph: Graph, start: str, steps: int) -> set[str]:
    """Returns the nodes to which `start` leads in at most this many steps."""
    found: set[str] = set()
    frontier = {start}
    for _ in range(steps):
        frontier = {other for node in frontier for other in graph.get(node, ())} - found
        found |= frontier
    return found


def cycles(graph: Graph) -> dict[str, str]:
    """Returns a label for each node. Two nodes share one if each leads to the other. This is Kosaraju's algorithm."""
    reverse: Graph = defaultdict(set)
    finished, seen = [], set()
    stack = [(node, False) for node in graph]
    while stack:
        node, is_finished = stack.pop()
        if is_finished:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            for other in graph.get(node, ()):
                reverse[other].add(node)
                stack.append((other, False))
    labels: dict[str, str] = {}
    for label in reversed(finished):
        waiting = [label]
        while waiting:
            if (node := waiting.pop()) not in labels:
                labels[node] = label
                waiting += reverse[node]
    return labels
