"""The network in floating point: fits it to samples, and rounds it into a weights file."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from azul_bots.champion import network as net

Array = NDArray[Any]
Weights = dict[str, Array]

BATCH = 4096  # seats
DECAY = 0.05
OUTPUT_POINTS = 8.0  # the points that an output of 1 stands for
HUBER_POINTS = 4.0  # larger errors are mostly the luck of a deal, so they count linearly
CEILING = net.CLAMP / net.ROW_SCALE
# How much larger the integer network's numbers are: a unit's level, and the output.
UNIT_SCALE = (net.ROW_SCALE << net.CLAMP_SHIFT) / 2**16
VALUE_SCALE = OUTPUT_POINTS * net.POINT * 2**net.OUTPUT_SHIFT


@dataclass
class Samples:
    """Positions that all have the same number of seats."""

    features: Array  # for each position and seat, a row of feature numbers
    heads: Array  # for each position
    targets: Array  # for each position and seat, the points to come; only their differences count

    def __len__(self) -> int:
        return len(self.heads)

    def batch(self, chosen: Array) -> "Samples":
        """Some of the positions, in the order of their heads."""
        chosen = chosen[np.argsort(self.heads[chosen], kind="stable")]
        return Samples(self.features[chosen], self.heads[chosen], self.targets[chosen])


def initial(rng: np.random.Generator) -> Weights:
    """Random weights whose output is near zero everywhere."""
    weights = {
        "rows": rng.normal(0.003, 0.02, (net.FEATURES, net.WIDTH)),
        # A head's layer is the sum of these two, so that what all stages share is learned once.
        "shared": rng.normal(0, 0.18, (net.UNITS, net.WIDTH)),
        "layers": np.zeros((net.HEADS, net.UNITS, net.WIDTH)),
        "biases": np.full((net.HEADS, net.UNITS), 0.1),
        "outputs": np.tile(rng.normal(0, 0.05, net.UNITS), (net.HEADS, 1)),
        "offsets": np.zeros(net.HEADS),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


class Pass:
    """One batch through the network."""

    def __init__(self, weights: Weights, batch: Samples) -> None:
        positions, seats, active = batch.features.shape
        self.weights = weights
        self.inputs = csr_array(
            (
                np.ones(batch.features.size, np.float32),
                batch.features.ravel().astype(np.int32),
                np.arange(0, batch.features.size + 1, active, dtype=np.int32),
            ),
            shape=(positions * seats, net.FEATURES),
        )
        edges = np.searchsorted(batch.heads, np.arange(net.HEADS + 1)) * seats
        self.spans = [slice(start, end) for start, end in pairwise(edges)]
        self.hidden = np.clip(self.inputs @ weights["rows"], 0, CEILING)
        self.units = np.empty((positions * seats, net.UNITS), np.float32)
        output = np.empty(positions * seats, np.float32)
        for head, span in enumerate(self.spans):
            levels = self.hidden[span] @ self._layer(head).T + weights["biases"][head]
            self.units[span] = np.maximum(levels, 0)
            output[span] = self.units[span] @ weights["outputs"][head] + weights["offsets"][head]
        self.points: Array = output.reshape(positions, seats) * OUTPUT_POINTS
        self.errors = _differences(self.points - batch.targets)

    def _layer(self, head: int) -> Array:
        layer: Array = self.weights["shared"] + self.weights["layers"][head]
        return layer

    def gradients(self) -> Weights:
        pulls = _differences(np.clip(self.errors, -HUBER_POINTS, HUBER_POINTS)).ravel()
        pulls /= len(pulls)
        found = {name: np.empty_like(array) for name, array in self.weights.items()}
        hidden = np.empty_like(self.hidden)
        for head, span in enumerate(self.spans):
            units = pulls[span, None] * self.weights["outputs"][head] * (self.units[span] > 0)
            hidden[span] = units @ self._layer(head)
            found["layers"][head] = units.T @ self.hidden[span]
            found["biases"][head] = units.sum(0)
            found["outputs"][head] = pulls[span] @ self.units[span]
            found["offsets"][head] = pulls[span].sum()
        hidden *= (self.hidden > 0) & (self.hidden < CEILING)
        return found | {"rows": self.inputs.T @ hidden, "shared": found["layers"].sum(0)}


def _differences(points: Array) -> Array:
    """Each seat's points less the mean of its position."""
    centered: Array = points - points.mean(1, keepdims=True)
    return centered


def error(weights: Weights, samples: Samples, limit: int = 4000) -> float:
    """The root mean square error in points, over the last `limit` positions."""
    forward = Pass(weights, samples.batch(np.arange(len(samples))[-limit:]))
    return float(np.sqrt(np.mean(forward.errors**2)))


def fit(start: Weights, sets: Sequence[Samples], rate: float, rng: np.random.Generator) -> Weights:
    """One epoch of AdamW, with a rate that warms up and then falls in a straight line to zero."""
    weights = {name: array.copy() for name, array in start.items()}
    means = {name: np.zeros_like(array) for name, array in start.items()}
    squares = {name: np.zeros_like(array) for name, array in start.items()}
    batches = [
        (each, chosen)
        for each in _joined(sets)
        for chosen in np.array_split(rng.permutation(len(each)), 1 + each.targets.size // BATCH)
    ]
    for step, number in enumerate(rng.permutation(len(batches))):
        each, chosen = batches[number]
        pace = rate * min((step + 1) / 20, 1 - step / len(batches))
        correction = (1 - 0.99 ** (step + 1)) ** 0.5
        for name, gradient in Pass(weights, each.batch(chosen)).gradients().items():
            # Each line works in place, since the rows are many. The tiny terms keep unused
            # features away from denormal numbers, which are very slow.
            gradient += 1e-15
            means[name] *= 0.9
            means[name] += gradient
            gradient *= gradient
            gradient += 1e-9
            squares[name] *= 0.99
            squares[name] += gradient
            change = np.divide(means[name], np.sqrt(squares[name], out=gradient), out=gradient)
            change *= pace * correction
            weights[name] *= 1 - pace * DECAY
            weights[name] -= change
    np.clip(weights["rows"], -1, 1, out=weights["rows"])
    return weights


def _joined(sets: Sequence[Samples]) -> Iterator[Samples]:
    """One set for each number of seats, so that a batch mixes old games and new ones."""
    for seats in (2, 3, 4):
        if alike := [each for each in sets if each.targets.shape[1] == seats]:
            yield Samples(
                np.concatenate([each.features for each in alike]),
                np.concatenate([each.heads for each in alike]),
                np.concatenate([each.targets for each in alike]),
            )


def export(weights: Weights) -> bytes:
    """The weights file that `Network` reads."""
    layers = (weights["shared"] + weights["layers"]).reshape(-1, net.WIDTH).astype(np.float64)
    # Each unit gets the largest scale at which no input can overflow its 16-bit sum.
    reach = np.maximum(layers.clip(min=0).sum(1), -layers.clip(max=0).sum(1))
    scale = np.minimum(64_000 / reach, 32_000 / np.abs(layers).max(1))
    unit_scale = scale * UNIT_SCALE
    # Each product is rounded down, by a half on average, and about half of them are zero.
    biases = weights["biases"].ravel() * unit_scale + net.WIDTH / 4
    tails = np.column_stack(
        [
            biases.reshape(net.HEADS, -1),
            weights["outputs"] * VALUE_SCALE / unit_scale.reshape(net.HEADS, -1),
            weights["offsets"] * VALUE_SCALE,
        ]
    )
    parts = [
        np.rint(weights["rows"] * net.ROW_SCALE).astype("<i2"),
        np.rint(layers * scale[:, None]).astype("<i2"),
        np.rint(tails).astype("<i8"),
    ]
    return net.MAGIC + zlib.compress(b"".join(part.tobytes() for part in parts))
