"""Azul for learning: a batch of games, and two standard environments. See docs/bots/training.md.

`Batch` and `observe` need only numpy. The environments need the `env` extra, so they are imported
only when they are asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from azul.env._batch import Batch, BatchView
from azul.env._observation import observe

if TYPE_CHECKING:
    from azul.env._aec import AzulEnv, env
    from azul.env._single_agent import SingleAgentEnv

__all__ = ["AzulEnv", "Batch", "BatchView", "SingleAgentEnv", "env", "observe"]

_NEED_THE_EXTRA = {"AzulEnv": "_aec", "env": "_aec", "SingleAgentEnv": "_single_agent"}


def __getattr__(name: str) -> object:
    if name not in _NEED_THE_EXTRA:
        raise AttributeError(f"module 'azul.env' has no attribute {name!r}")
    try:
        return getattr(import_module(f"azul.env.{_NEED_THE_EXTRA[name]}"), name)
    except ModuleNotFoundError as error:
        if error.name not in ("pettingzoo", "gymnasium"):
            raise
        raise ModuleNotFoundError(
            f"azul.env.{name} needs {error.name}: in the azul-arena checkout,"
            " run pip install '.[env]'",
            name=error.name,
        ) from None
