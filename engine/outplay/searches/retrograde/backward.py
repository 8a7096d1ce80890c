"""Retrograde analysis, for one player or for two who are opposed, with no chance.

Results are passed back from the ends, the largest first and among those the nearest. So the first
win to reach a position is its best, and the last loss is its least bad. Whatever no result settles
is a draw: neither side can do better than to play for ever, or to end level.

While this runs, a row starts with the number of moves that may not lose, or else minus its plies.
"""

from __future__ import annotations

from outplay.searches.retrograde.graph import Grapher, set_value, step, value_at


def reverse(s: Grapher) -> None:
    for edge in range(s.edge_count):
        step(s)
        s.firsts[s.edges[edge] >> 1] += 1
    for node in range(s.positions):
        step(s)
        s.firsts[node + 1] += s.firsts[node]
    for node in range(s.positions):
        step(s)
        s.rows[node * s.row_words] = s.starts[node + 1] - s.starts[node]
        for edge in range(s.starts[node], s.starts[node + 1]):
            child, turned = s.edges[edge] >> 1, s.edges[edge] & 1
            place = s.firsts[child] - 1
            s.firsts[child], s.parents[place] = place, node << 1 | turned


def list_ends(s: Grapher) -> None:
    """Scores 1 if they differ in size, and so must be sorted."""
    for node in range(s.positions):
        step(s)
        if value_at(s, node, 0) != 0:
            s.ends[s.end_count] = node
            s.end_count += 1
            s.score |= int(size_of_end(s, s.end_count - 1) != size_of_end(s, 0))


def size_of_end(s: Grapher, place: int) -> float:
    return abs(value_at(s, s.ends[place], 0))


def work_back(s: Grapher) -> None:
    count = 0
    for place in range(s.end_count):
        step(s)
        s.queued[count] = s.ends[place]
        count += 1
        if place + 1 == s.end_count or size_of_end(s, place + 1) != size_of_end(s, place):
            while s.solved < count:
                count = pass_back(s, s.queued[s.solved], count)
                s.solved += 1


def pass_back(s: Grapher, node: int, count: int) -> int:
    """Tells a settled position's parents, and queues those that it settles."""
    value, plies = value_at(s, node, 0), -s.rows[node * s.row_words]
    for edge in range(s.firsts[node], s.firsts[node + 1]):
        step(s)
        parent, worth = s.parents[edge] >> 1, -value if s.parents[edge] & 1 else value
        hopeful = s.rows[parent * s.row_words]
        if hopeful > 1 and worth < 0:
            s.rows[parent * s.row_words] = hopeful - 1
        elif hopeful > 0:
            s.rows[parent * s.row_words] = -plies - 1
            set_value(s, parent, 0, worth)
            s.queued[count] = parent
            count += 1
    return count
