"""Tells two installations apart by their code and weights, which a version number does not."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from azul.players.plugins import registry
from azul.players.plugins.spec import PluginSpec

_WEIGHTS = (".bin", ".npy", ".npz", ".pt", ".onnx", ".safetensors")


@cache
def arena_digest() -> str:
    """Of all that referees a game, and of the built-in bots."""
    own = registry.installed().bots.values()
    bots = {bot.package for bot in own if bot.source == registry.OWN_DISTRIBUTION}
    return _digest(["azul", *sorted(bots)])


def bot_digest(spec: PluginSpec) -> str:
    """Of the package that gives an installed bot."""
    return _digest([registry.describe(spec).package])


def _digest(packages: Iterable[str]) -> str:
    """It is the same on every system, compiled or not, since only sources and weights count."""
    digest = hashlib.sha256()
    for package in packages:
        spec = find_spec(package)
        assert spec is not None and spec.origin is not None
        root = Path(spec.origin)
        files = root.parent.rglob("*") if spec.submodule_search_locations else [root]
        for name, file in sorted((it.relative_to(root.parent).as_posix(), it) for it in files):
            if file.suffix == ".py":
                digest.update(name.encode() + file.read_bytes().replace(b"\r\n", b"\n"))
            elif file.suffix in _WEIGHTS:
                digest.update(name.encode() + file.read_bytes())
    return digest.hexdigest()
