"""Runs a recipe in a folder, which keeps each generation's games and weights for resuming."""

from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np

from azul_bots.champion.network import Network
from azul_bots.training import model, selfplay
from azul_bots.training.model import Array, Samples, Weights
from azul_bots.training.recipe import PARENTS, Generation

SEEDS_A_GENERATION = 10**7


def run(
    recipe: Sequence[Generation], folder: Path, scale: float, report: Callable[[str], None]
) -> dict[str, bytes]:
    """Run whatever `folder` does not hold yet, and return each network's weights file."""
    lineages: dict[str, list[Generation]] = {}
    latest: dict[str, Path] = {}  # the newest weights of each network
    for done, generation in enumerate(recipe):
        lineage = lineages.setdefault(generation.network, [])
        lineage.append(generation)
        checkpoint = folder / f"{generation.network}-{len(lineage):03}-weights.npz"
        if not checkpoint.exists():
            parent = latest.get(generation.network) or latest.get(
                PARENTS.get(generation.network, "")
            )
            start = _load(parent) if parent else model.initial(np.random.default_rng(0))
            weights, outcome = _train(lineage, start, folder, scale)
            _save(checkpoint, weights)
            report(f"generation {done + 1} of {len(recipe)}, {generation.network}: {outcome}")
        latest[generation.network] = checkpoint
    return {name: model.export(_load(path)) for name, path in latest.items()}


def _train(
    lineage: Sequence[Generation], start: Weights, folder: Path, scale: float
) -> tuple[Weights, str]:
    """Runs the last of one network's generations. Returns its weights, and how it went."""
    new = lineage[-1]
    network = Network(model.export(start))
    paths = [folder / f"{new.network}-{at + 1:03}-games.npz" for at in range(len(lineage))]
    seed = crc32(paths[-1].name.encode()) * SEEDS_A_GENERATION
    if not paths[-1].exists():
        seeds = range(seed, seed + max(1, round(new.games * scale)))
        played = selfplay.play(network, seeds, new.variants, new.effort, new.trust)
        _save(paths[-1], played._asdict())
    rng = Random(seed)
    sets: list[Samples] = []
    for generation, path in list(zip(lineage, paths, strict=True))[-new.window :]:
        played = selfplay.Played(**_load(path))
        share = 1.0 if path == paths[-1] else new.share
        sets += selfplay.samples(played, generation.variants, network, share, rng)
    before = model.error(start, sets[-1])
    weights = model.fit(start, sets, new.rate, np.random.default_rng(seed))
    errors = f"{before:.2f} -> {model.error(weights, sets[-1]):.2f}"
    return weights, f"{sum(map(len, sets)):,} positions, error {errors} points"


def _load(path: Path) -> dict[str, Array]:
    with np.load(path) as stored:
        return dict(stored)


def _save(path: Path, arrays: Mapping[str, Array]) -> None:
    saved = BytesIO()
    np.savez(saved, allow_pickle=False, **arrays)
    write_whole(path, saved.getvalue())


def write_whole(path: Path, data: bytes) -> None:
    """An interrupted run must not leave half a file for the next one to trust."""
    draft = path.with_suffix(".part")
    draft.write_bytes(data)
    draft.replace(path)
