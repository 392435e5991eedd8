"""Finds the packages, and compiles the rules, referee and searches with mypyc where it can."""

import os
import re
import sys
from pathlib import Path

from mypyc.build import mypycify
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

ROOTS = {
    "azul": "server/azul",
    "azul_bots": "plugins/azul_bots",
    "azul_client": "clients/python/azul_client",
    "azul_table": "clients/web/azul_table",
}

# Modules that gain nothing from compiling, or need their signatures at run time.
INTERPRETED = [
    "server/azul/rules/_options.py",
    "server/azul/rules/_record.py",
    "server/azul/rules/_values.py",
    "plugins/azul_bots/simple.py",
    "plugins/azul_bots/champion/chances.py",
    "plugins/azul_bots/champion/judgment.py",
]

# Beyond the rules and the bots: what a tournament and its report run at every move or game.
REFEREE = [
    "server/azul/arena/results/tally.py",
    "server/azul/games/umpire.py",
    "server/azul/games/journal.py",
    "server/azul/match/moved.py",
    "server/azul/match/records.py",
    "server/azul/match/referee.py",
    "server/azul/match/settling.py",
    "server/azul/players/seats/inline.py",
    "server/azul/players/plugins/python_bot.py",
    "server/azul/viewer/packing.py",
]

# What a server writes at every move: the turn's message, the event, and a reply's JSON.
WIRE = [
    "server/azul/wire/effects.py",
    "server/azul/wire/transcoder.py",
    "server/azul/wire/views.py",
    "server/azul/wire/writers.py",
]

# What else a server runs at every move, from the stream to the draft that is stored.
SERVER = [
    "server/azul/service/calls/changes.py",
    "server/azul/service/calls/conversation.py",
    "server/azul/service/calls/many_seats.py",
    "server/azul/service/calls/play.py",
    "server/azul/service/live/committer.py",
    "server/azul/service/live/describing.py",
    "server/azul/service/live/draft.py",
    "server/azul/service/live/listener.py",
    "server/azul/service/live/live_match.py",
    "server/azul/service/live/lobby.py",
    "server/azul/service/live/timekeeping.py",
    "server/azul/service/live/turns.py",
    "server/azul/wire/conversation.py",
    "server/azul/wire/events.py",
    "server/azul/wire/moves.py",
]

# The network's loops, by the names that mypyc gives them in C.
VECTOR_LOOPS = ["network___add_rows", "network___load_sum", "network___Network___output"]
CLONES = """#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
__attribute__((target_clones("avx2", "default")))
#endif
"""


def packages() -> list[str]:
    return [
        ".".join([name, *init.parent.relative_to(root).parts])
        for name, root in ROOTS.items()
        for init in sorted(Path(root).rglob("__init__.py"))
    ]


def extensions() -> list[Extension]:
    sources = [
        path.as_posix()
        for folder in ("server/azul/rules", "plugins/azul_bots")
        for path in sorted(Path(folder).rglob("*.py"))
        if path.name != "__init__.py"
        and "training" not in path.parts
        and path.as_posix() not in INTERPRETED
    ]
    if not sources:
        return []
    os.environ["MYPYPATH"] = os.pathsep.join(["server", "plugins"])
    # The build environment lacks the dependencies that the rest of the tree imports.
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    # One group, so that the referee and the bots call the kernel natively.
    compiled: list[Extension] = mypycify(
        [*flags, "--cache-dir=build/mypy", *sources, *REFEREE, *WIRE, *SERVER],
        opt_level="3",
        debug_level="0",
        group_name="azul._native",
    )
    if sys.platform != "win32":
        for extension in compiled:
            # Without it gcc inlines none of our functions into another in a shared library.
            flags = [*extension.extra_compile_args, "-fno-semantic-interposition"]
            extension.extra_compile_args = flags
        clone_for_avx2([Path(source) for extension in compiled for source in extension.sources])
    return compiled


def clone_for_avx2(sources: list[Path]) -> None:
    """Has gcc compile the network's loops twice, and the loader choose what the processor can run.

    A flag for the whole library would make a wheel that crashes on an older processor.
    """
    missing = set(VECTOR_LOOPS)
    definition = re.compile(rf"^\w+ CPyDef_({'|'.join(VECTOR_LOOPS)})\(.*\{{$", re.MULTILINE)
    for source in sources:
        text = source.read_text(encoding="utf-8")
        found = definition.findall(text)
        missing.difference_update(found)
        if found and CLONES not in text:
            source.write_text(definition.sub(rf"{CLONES}\g<0>", text), encoding="utf-8")
    if missing:
        sys.exit(
            f"setup.py: the generated C does not define {', '.join(sorted(missing))}, so the"
            " champion would run without AVX2. Bring VECTOR_LOOPS up to date."
        )


class CompileOrInterpret(build_ext):
    """Builds every extension or none: a partly compiled package does not import."""

    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            if os.environ.get("AZUL_REQUIRE_COMPILED"):
                raise
            places = (False, True) if self.editable_mode or self.inplace else (False,)
            for inplace in places:
                self.inplace = inplace
                for extension in self.extensions:
                    Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
            self.extensions = self.distribution.ext_modules = []
            print(f"Not compiled ({error}): Azul Arena will run slowly.", file=sys.stderr)


setup(
    packages=packages(),
    package_dir=ROOTS,
    package_data={name: ["**/*"] for name in ROOTS},
    exclude_package_data={"": ["*.so", "*.pyd", "*.pyc", "**/*.so", "**/*.pyc"]},
    ext_modules=extensions(),
    cmdclass={"build_ext": CompileOrInterpret},
)
