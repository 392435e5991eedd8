"""The network in floating point: fits it to samples, and rounds it into a weights file."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from azul_bots.champion import network as net

Array = NDArray[Any]
Weights = dict[str, Array]

BATCH = 2048
DECAY = 0.05
OUTPUT_POINTS = 8.0  # the points that an output of 1 stands for
HUBER_POINTS = 6.0  # larger errors are mostly the luck of a deal, so they count linearly
CEILING = net.CLAMP / net.ROW_SCALE


@dataclass
class Samples:
    features: Array  # a row of feature numbers for each sample
    heads: Array
    targets: Array  # in points


def initial(rng: np.random.Generator) -> Weights:
    """Weights whose output is zero everywhere."""
    weights = {
        "rows": rng.normal(0.003, 0.02, (net.FEATURES, net.WIDTH)),
        "layers": np.tile(rng.normal(0, 0.18, (net.UNITS, net.WIDTH)), (net.HEADS, 1)),
        "biases": np.full(net.HEADS * net.UNITS, 0.1),
        "outputs": np.zeros((net.HEADS, net.UNITS)),
        "offsets": np.zeros(net.HEADS),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


class Pass:
    """One batch through the network."""

    def __init__(self, weights: Weights, features: Array, heads: Array) -> None:
        size, active = features.shape
        self.weights, self.heads = weights, heads
        self.inputs = csr_array(
            (
                np.ones(features.size, np.float32),
                features.ravel().astype(np.int32),
                np.arange(0, features.size + 1, active, dtype=np.int32),
            ),
            shape=(size, net.FEATURES),
        )
        self.hidden = np.clip(self.inputs @ weights["rows"], 0, CEILING)
        every_head = self.hidden @ weights["layers"].T + weights["biases"]
        self.units = np.maximum(every_head.reshape(size, net.HEADS, -1)[np.arange(size), heads], 0)
        output = (self.units * weights["outputs"][heads]).sum(1) + weights["offsets"][heads]
        self.points: Array = output * OUTPUT_POINTS

    def gradients(self, targets: Array) -> Weights:
        size = len(targets)
        error = np.clip(self.points - targets, -HUBER_POINTS, HUBER_POINTS) / size
        by_head = np.eye(net.HEADS, dtype=np.float32)[self.heads]
        units = error[:, None] * self.weights["outputs"][self.heads] * (self.units > 0)
        every_head = (by_head[:, :, None] * units[:, None, :]).reshape(size, -1)
        hidden = every_head @ self.weights["layers"]
        hidden *= (self.hidden > 0) & (self.hidden < CEILING)
        return {
            "rows": self.inputs.T @ hidden,
            "layers": every_head.T @ self.hidden,
            "biases": every_head.sum(0),
            "outputs": by_head.T @ (error[:, None] * self.units),
            "offsets": by_head.T @ error,
        }


def error(weights: Weights, samples: Samples, limit: int = 50_000) -> float:
    """The root mean square error in points, over the last `limit` samples."""
    points = Pass(weights, samples.features[-limit:], samples.heads[-limit:]).points
    return float(np.sqrt(np.mean((points - samples.targets[-limit:]) ** 2)))


def fit(
    start: Weights, samples: Samples, epochs: float, rate: float, rng: np.random.Generator
) -> Weights:
    """AdamW, with a rate that warms up and then falls in a straight line to zero."""
    weights = {name: array.copy() for name, array in start.items()}
    means = {name: np.zeros_like(array) for name, array in start.items()}
    squares = {name: np.zeros_like(array) for name, array in start.items()}
    size = len(samples.targets)
    order = np.concatenate([rng.permutation(size) for _ in range(int(np.ceil(epochs)))])
    steps = max(1, int(epochs * size) // BATCH)
    for step in range(steps):
        batch = order[step * BATCH : (step + 1) * BATCH]
        forward = Pass(weights, samples.features[batch], samples.heads[batch])
        pace = rate * min((step + 1) / 20, 1 - step / steps)
        correction = (1 - 0.99 ** (step + 1)) ** 0.5
        for name, gradient in forward.gradients(samples.targets[batch]).items():
            means[name] += 0.1 * (gradient - means[name])
            # The floor keeps unused features away from denormal numbers, which are very slow.
            squares[name] += 0.01 * (gradient * gradient + 1e-12 - squares[name])
            means[name] += 1e-20
            weights[name] *= 1 - pace * DECAY
            weights[name] -= pace * correction * means[name] / np.sqrt(squares[name])
        np.clip(weights["rows"], -1, 1, out=weights["rows"])
    return weights


def export(weights: Weights) -> bytes:
    """The weights file that `Network` reads."""
    layers = weights["layers"].astype(np.float64)
    # Each unit gets the largest scale at which no input can overflow its 16-bit sum.
    reach = np.maximum(layers.clip(min=0).sum(1), -layers.clip(max=0).sum(1))
    scale = np.minimum(64_000 / reach, 32_000 / np.abs(layers).max(1))
    unit_scale = scale * (net.ROW_SCALE << net.CLAMP_SHIFT) / 2**16
    value_scale = OUTPUT_POINTS * net.POINT * 2**net.OUTPUT_SHIFT
    # Each product is rounded down, by a half on average, and about half of them are zero.
    biases = weights["biases"] * unit_scale + net.WIDTH / 4
    tails = np.column_stack(
        [
            biases.reshape(net.HEADS, -1),
            weights["outputs"] * value_scale / unit_scale.reshape(net.HEADS, -1),
            weights["offsets"] * value_scale,
        ]
    )
    parts = [
        np.rint(weights["rows"] * net.ROW_SCALE).astype("<i2"),
        np.rint(layers * scale[:, None]).astype("<i2"),
        np.rint(tails).astype("<i8"),
    ]
    return net.MAGIC + zlib.compress(b"".join(part.tobytes() for part in parts))
