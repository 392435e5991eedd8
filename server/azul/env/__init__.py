"""Azul for learning: a batch of games, and two standard environments. See docs/bots/training.md.

`Batch` and `observe` need only numpy. The environments need the `env` extra, so they are imported
only when they are asked for. Where Gymnasium is installed, importing this package registers
`Azul-v0`.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from azul.env._batch import Batch, BatchView
from azul.env._observation import observe
from azul.extras import missing_extra

if TYPE_CHECKING:
    from azul.env._aec import AzulEnv, env
    from azul.env._single_agent import SingleAgentEnv

__all__ = ["AzulEnv", "Batch", "BatchView", "SingleAgentEnv", "env", "observe"]

_NEED_THE_EXTRA = {"AzulEnv": "_aec", "env": "_aec", "SingleAgentEnv": "_single_agent"}

if find_spec("gymnasium") is not None:
    import gymnasium

    gymnasium.register("Azul-v0", entry_point="azul.env:SingleAgentEnv")


def __getattr__(name: str) -> object:
    if name not in _NEED_THE_EXTRA:
        raise AttributeError(f"module 'azul.env' has no attribute {name!r}")
    for module in ("pettingzoo", "gymnasium"):
        if (missing := missing_extra("env", module)) is not None:
            raise ModuleNotFoundError(f"azul.env.{name}: {missing}", name=module)
    return getattr(import_module(f"azul.env.{_NEED_THE_EXTRA[name]}"), name)
