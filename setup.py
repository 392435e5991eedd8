"""Finds the packages, and compiles the modules that must be quick with mypyc where it can."""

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
    "server/azul/rules/_boards.py",
    "server/azul/rules/_options.py",
    "server/azul/rules/_record.py",
    "server/azul/rules/_sentences.py",
    "server/azul/rules/_text.py",
    "server/azul/rules/_values.py",
    "plugins/azul_bots/simple.py",
    "plugins/azul_bots/champion/chances.py",
    "plugins/azul_bots/champion/judgment.py",
]

# Beyond the rules and the bots: what a tournament and its report run at every move or game,
# and the search that proves a puzzle.
REFEREE = [
    "server/azul/coach/proving.py",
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
    "server/azul/wire/views.py",
    "server/azul/wire/writers.py",
]

# A move's way through a server: from its request to its commit, and on to those who hear of it.
SERVICE = [
    "server/azul/service/access/quotas.py",
    "server/azul/service/calls/authority.py",
    "server/azul/service/calls/conversation.py",
    "server/azul/service/calls/cursor.py",
    "server/azul/service/calls/many_seats.py",
    "server/azul/service/calls/moving.py",
    "server/azul/service/calls/play.py",
    "server/azul/service/calls/view.py",
    "server/azul/service/live/committer.py",
    "server/azul/service/live/draft.py",
    "server/azul/service/live/listener.py",
    "server/azul/service/live/live_match.py",
    "server/azul/service/live/lobby.py",
    "server/azul/service/live/presence.py",
    "server/azul/service/live/timekeeping.py",
    "server/azul/service/live/turns.py",
    "server/azul/store/sqlite/writes.py",
]

# The network's loops, by the names that mypyc gives them in C.
VECTOR_LOOPS = ["network___add_rows", "network___load_sum", "network___Network___output"]

# A flag for the whole library would make a wheel that crashes on a processor without AVX2.
FINDING_AVX2 = """
#ifdef __x86_64__
#include <cpuid.h>
#define FOR_AVX2 __attribute__((target("avx2")))
static int has_avx2;
__attribute__((constructor)) static void find_avx2(void) {
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & 6) != 6) return;  /* the system does not save the wide registers */
    has_avx2 = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}
#else
#define FOR_AVX2
#define has_avx2 0
#endif
"""
BOTH_WAYS = """
static inline __attribute__((always_inline)) {result} {name}_body({parameters}) {{{body}}}
FOR_AVX2 static {result} {name}_avx2({parameters}) {{ return {name}_body({arguments}); }}
static __attribute__((noinline)) {result} {name}_plain({parameters}) {{
    return {name}_body({arguments});
}}
{result} {name}({parameters}) {{
    return has_avx2 ? {name}_avx2({arguments}) : {name}_plain({arguments});
}}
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
        and not {"llm", "training"} & set(path.parts)
        and path.as_posix() not in INTERPRETED
    ]
    if not sources:
        return []
    os.environ["MYPYPATH"] = os.pathsep.join(["server", "plugins"])
    # One library, so that the referee and the bots call the kernel natively. The service has its
    # own, which compiles on another core meanwhile, and which nothing but a server loads.
    kernel = library("native", [*sources, *REFEREE, *WIRE], opt_level="3")
    service = library("service", SERVICE, opt_level="1")
    if sys.platform != "win32":
        vectorize(Path(kernel[0].sources[0]))
    return [kernel[0], *service, *kernel[1:]]


def library(name: str, sources: list[str], opt_level: str) -> list[Extension]:
    """The library comes first. Each of the others only loads one module from it."""
    # The build environment lacks the dependencies that the rest of the tree imports.
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    flags.append("--no-site-packages")  # and one that has them need not read them all
    compiled: list[Extension] = mypycify(
        [*flags, f"--cache-dir=build/mypy/{name}", *sources],
        opt_level=os.environ.get("MYPYC_OPT_LEVEL", opt_level),
        debug_level="0",
        group_name=f"azul._{name}",
    )
    if sys.platform != "win32":
        for extension in compiled:
            # Without it gcc inlines none of our functions into another in a shared library.
            flags = [*extension.extra_compile_args, "-fno-semantic-interposition"]
            extension.extra_compile_args = flags
    return compiled


def vectorize(source: Path) -> None:
    """Rewrites the C of the network's loops, so that gcc and clang both use vector instructions."""
    text = source.read_text(encoding="utf-8")
    if FINDING_AVX2 in text:
        return
    definition = re.compile(
        rf"^(?P<result>\w+) (?P<name>CPyDef_(?:{'|'.join(VECTOR_LOOPS)}))"
        r"\((?P<parameters>[^\n]*)\) \{(?P<body>.*?)^\}$",
        re.MULTILINE | re.DOTALL,
    )
    found = list(definition.finditer(text))
    if len(found) != len(VECTOR_LOOPS):
        sys.exit("setup.py: the generated C lacks one of VECTOR_LOOPS. Bring them up to date.")
    first = found[0].start()
    rewritten = definition.sub(for_both_processors, text[first:])
    source.write_text(text[:first] + FINDING_AVX2 + rewritten, encoding="utf-8")


def for_both_processors(function: re.Match[str]) -> str:
    """One loop's C, compiled with AVX2 and without, and freed of two things that stop clang.

    mypyc adds to addresses as integers, and checks each index. These loops need no such check,
    since they test their arrays' lengths first and mask their offsets.
    """
    as_integers = r"\(CPyPtr\)\(\(uint64_t\)(\w+) \+ \(uint64_t\)(\w+)\)"
    body, addresses = re.subn(as_integers, r"(CPyPtr)((char *)\1 + \2)", function["body"])
    body, checks = re.subn(r"= \(uint64_t\)\w+ < \(uint64_t\)\w+;", "= 1;", body)
    if not addresses or not checks:
        sys.exit(f"setup.py: mypyc now writes {function['name']} in another way.")
    arguments = ", ".join(re.findall(r"cpy_r_\w+", function["parameters"]))
    return BOTH_WAYS.format_map(function.groupdict() | {"body": body, "arguments": arguments})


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
    options={"build_ext": {"parallel": os.cpu_count()}},
)
