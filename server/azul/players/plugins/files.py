"""Imports a plugin file, and makes a process look to it as if `python FILE` had started it."""

import hashlib
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

_LARGEST_PEEK = 1 << 20


def import_file(path: Path) -> ModuleType:
    """Like a script, it is compiled each time: cached bytecode can miss a quick edit."""
    module = _empty_module(path)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def act_as_script(path: Path) -> None:
    """For a process that runs this one bot. Call it before the file is imported.

    The modules beside the file then come before all others, as they do for a script. The file's
    `__name__` is not `__main__`, but a pickle that names `__main__.Model` finds the file's class.
    """
    sys.modules["__main__"] = _empty_module(path)
    sys.argv = [str(path)]
    for name, source in _namesakes(path.parent).items():
        if source == path or is_plugin_file(source):
            # A bot that is named random.py must not replace that module for the bots beside it.
            with suppress(ImportError):
                import_module(name)
        else:
            for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
                del sys.modules[loaded]
    sys.path.insert(0, str(path.parent))


def is_plugin_file(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return b"def azul_bots" in file.read(_LARGEST_PEEK)
    return False


def _namesakes(folder: Path) -> dict[str, Path]:
    """The folder's modules that are named like one that is loaded, or is part of Python."""
    found = {}
    for path in folder.iterdir():
        name = path.name.removesuffix(".py")
        if name in ("azul", "__main__") or not (
            name in sys.modules or name in sys.stdlib_module_names
        ):
            continue
        origin = getattr(getattr(sys.modules.get(name), "__spec__", None), "origin", None)
        source = path if path.suffix else path / "__init__.py"
        if origin not in ("built-in", "frozen") and source.is_file():  # a script can't hide those
            found[name] = source
    return found


@cache
def _empty_module(path: Path) -> ModuleType:
    """It has the file's own name, so that its helpers can import it, unless that name is taken."""
    name = path.stem
    other = name.isidentifier() and name not in sys.modules and find_spec(name)
    if other is False or (other and other.origin != str(path)):
        name = f"azul_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = spec_from_loader(name, SourceFileLoader(name, str(path)))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    return module
