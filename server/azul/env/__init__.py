"""Azul as a PettingZoo environment. See docs/training.md."""

try:
    from azul.env._aec import AzulEnv, env
    from azul.env._observation import observe
except ModuleNotFoundError as error:
    if error.name not in ("pettingzoo", "gymnasium", "numpy"):
        raise
    raise ModuleNotFoundError(
        f"azul.env needs {error.name}: in the azul-arena checkout, run pip install '.[env]'",
        name=error.name,
    ) from None

__all__ = ["AzulEnv", "env", "observe"]
