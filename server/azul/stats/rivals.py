"""Each player's rivals, laid out so that NumPy can sum over them quickly.

This multiplies by a sparse symmetric matrix. Players with about as many rivals share a block, which
has a row for each and is padded to one width. A block is small enough to stay in the cache.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indexes = NDArray[np.intp]

_BLOCK_CELLS = 8192


class _Block(NamedTuple):
    players: Indexes
    rivals: Indexes
    pairs: Indexes  # for each rival, the number of that pair; in the padding, the number of pairs


class Rivals:
    """Pair `k` is of the players `low[k]` and `high[k]`, and the pairs are in order of `low`."""

    def __init__(self, low: Indexes, high: Indexes, size: int) -> None:
        own = np.concatenate([low, high])
        order = np.argsort(own.astype(np.min_scalar_type(size)), kind="stable")
        rivals = np.append(np.concatenate([high, low])[order], 0)
        pairs = np.append(np.where(order < len(low), order, order - len(low)), len(low))
        counts = np.bincount(own, minlength=size)
        starts = np.cumsum(counts) - counts
        waiting = np.argsort(-counts)[: np.count_nonzero(counts)]
        self._blocks = []
        while len(waiting):
            places = np.arange(counts[waiting[0]])
            players, waiting = np.split(waiting, [_BLOCK_CELLS // len(places) or 1])
            cells = np.where(places < counts[players, None], starts[players, None] + places, -1)
            self._blocks.append(_Block(players, rivals[cells], pairs[cells]))

    def laid_out(self, weights: Array) -> list[Array]:
        """A weight for each pair, as `sums` takes them."""
        padded = np.append(weights, 0.0)
        return [padded.take(block.pairs)[:, None, :] for block in self._blocks]

    def sums(self, weights: list[Array], values: Array) -> Array:
        """For each player, the weighted sum of its rivals' rows of `values`."""
        sums = np.zeros_like(values)
        for block, own in zip(self._blocks, weights, strict=True):
            sums[block.players] = (own @ values.take(block.rivals, axis=0, mode="clip"))[:, 0]
        return sums
