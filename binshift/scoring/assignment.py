"""The best one-to-one pairing, by the Hungarian method.

scipy.optimize has it too, but importing that takes longer than scoring nine hours of meetings.
"""

import numpy as np

from binshift.core.arrays import Floats, Ints


def best_pairs(gain: Floats) -> tuple[Ints, Ints]:
    """The rows and columns, each used at most once, whose gains have the largest sum."""
    if gain.shape[0] > gain.shape[1]:
        columns, rows = best_pairs(gain.T)
        return rows, columns
    rows = np.arange(len(gain))
    favourites = gain.argmax(axis=1) if gain.size else rows
    if len(set(favourites.tolist())) == len(rows):  # no two rows compete: the usual case
        return rows, favourites

    cost = gain.max(axis=1, keepdims=True) - gain
    owner = np.full(gain.shape[1], -1)
    price = np.zeros(gain.shape[1])
    for row in range(len(gain)):
        _add_row(row, cost, owner, price)
    columns = np.flatnonzero(owner >= 0)
    return owner[columns], columns


def _add_row(row: int, cost: Floats, owner: Ints, price: Floats) -> None:
    """Find the cheapest chain of displacements that ends in a free column, and make them."""
    distance = cost[row] + price
    previous = np.full(len(owner), -1)
    settled = np.zeros(len(owner), bool)
    while owner[column := np.where(settled, np.inf, distance).argmin()] >= 0:
        settled[column] = True
        displaced = cost[owner[column]] + price
        detour = distance[column] + displaced - displaced[column]
        shorter = (detour < distance) & ~settled
        distance[shorter], previous[shorter] = detour[shorter], column
    price[settled] += distance[column] - distance[settled]
    while previous[column] >= 0:
        owner[column] = owner[previous[column]]
        column = previous[column]
    owner[column] = row
