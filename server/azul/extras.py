"""Says how to get a library that the base install leaves out."""

from importlib.util import find_spec


def missing_extra(extra: str, module: str) -> str | None:
    """A sentence for the user, unless that module of the extra is installed."""
    if find_spec(module) is not None:
        return None
    return f'this needs {module}: run pip install "azul-arena[{extra}]" where azul is installed'
