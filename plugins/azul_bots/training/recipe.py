"""The generations of self-play that make the shipped weights, and running them."""

import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np

from azul_bots.champion.network import Network
from azul_bots.training import model, selfplay
from azul_bots.training.selfplay import Played, Variant

CLASSIC: list[Variant] = [(2, "official")]
GENERAL: list[Variant] = [
    *[(2, "house")] * 3,
    *[(2, "gray")] * 3,
    *[(3, "official"), (4, "official")] * 2,
    (2, "house wall=gray"),
    (2, "unfinished=return"),
    (3, "house"),
    (4, "house"),
    (3, "gray"),
    (4, "gray"),
]
SEEDS_A_GENERATION = 10**7


@dataclass(frozen=True)
class Generation:
    """Plays with the weights of the generation before, and goes on training them."""

    network: str
    games: int
    nodes: int  # a move
    trust: float  # see `selfplay.samples`
    window: int  # how many generations' games it learns from
    epochs: float
    rate: float


RECIPE = [
    Generation("classic", 1500, 100, 0.95, 1, 4, 0.004),
    Generation("classic", 2000, 200, 0.9, 1, 4, 0.003),
    Generation("classic", 3000, 300, 0.85, 1, 3, 0.003),
    Generation("classic", 3000, 500, 0.8, 2, 2, 0.002),
    Generation("classic", 4000, 500, 0.8, 2, 2, 0.002),
    Generation("classic", 15_000, 400, 0.8, 2, 2, 0.002),
    Generation("classic", 25_000, 500, 0.8, 2, 2, 0.002),
    Generation("classic", 40_000, 600, 0.8, 2, 2, 0.002),
    Generation("classic", 70_000, 600, 0.9, 3, 4, 0.002),
    Generation("general", 5000, 200, 0.85, 1, 3, 0.002),
    Generation("general", 14_000, 250, 0.85, 1, 3, 0.002),
    Generation("general", 24_000, 300, 0.85, 2, 3, 0.002),
    Generation("general", 40_000, 300, 0.85, 2, 3, 0.002),
]


def run(
    recipe: Sequence[Generation], folder: Path, scale: float, report: Callable[[str], None]
) -> dict[str, bytes]:
    """Run whatever `folder` does not hold yet, and return each network's weights file."""
    weights = model.initial(np.random.default_rng(0))
    files = {}
    for number, generation in enumerate(recipe, 1):
        checkpoint = folder / f"weights-{number:02}.npz"
        if not checkpoint.exists():
            if not _games_path(folder, number).exists():
                _play(generation, number, weights, folder, scale)
            games = [
                played
                for earlier in range(number - generation.window + 1, number + 1)
                for played in read_games(_games_path(folder, earlier))
            ]
            samples = selfplay.samples(games, generation.trust)
            before = model.error(weights, samples)
            rng = np.random.default_rng(number)
            weights = model.fit(weights, samples, generation.epochs, generation.rate, rng)
            saved = BytesIO()
            np.savez(saved, allow_pickle=False, **weights)
            write_whole(checkpoint, saved.getvalue())
            report(
                f"generation {number} of {len(recipe)}: {len(samples.targets):,} positions, "
                f"error {before:.2f} -> {model.error(weights, samples):.2f} points"
            )
        with np.load(checkpoint) as stored:
            weights = dict(stored)
        files[generation.network] = weights
    return {name: model.export(weights) for name, weights in files.items()}


def _play(
    generation: Generation, number: int, weights: model.Weights, folder: Path, scale: float
) -> None:
    first = number * SEEDS_A_GENERATION
    games = selfplay.play(
        Network(model.export(weights)),
        range(first, first + max(1, round(generation.games * scale))),
        CLASSIC if generation.network == "classic" else GENERAL,
        generation.nodes,
    )
    text = "".join(json.dumps(played) + "\n" for played in games)
    write_whole(_games_path(folder, number), gzip.compress(text.encode(), 1))


def _games_path(folder: Path, number: int) -> Path:
    return folder / f"games-{number:02}.jsonl.gz"


def read_games(path: Path) -> Iterator[Played]:
    with gzip.open(path) as lines:
        for line in lines:
            yield Played(*json.loads(line))


def write_whole(path: Path, data: bytes) -> None:
    """An interrupted run must not leave half a file for the next one to trust."""
    draft = path.with_suffix(".part")
    draft.write_bytes(data)
    draft.replace(path)
